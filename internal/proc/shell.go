package proc

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Shell returns the arguments that run script, such that any failing command
// fails it, in a pipe too.
func Shell(script string) []string {
	return []string{"bash", "-e", "-o", "pipefail", "-c", script}
}

// Quote returns words as a piece of shell text that yields each unchanged.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(word, i == 0)
	}
	return strings.Join(quoted, " ")
}

func quote(word string, first bool) string {
	// Only a command's first word can be taken for an assignment.
	probe := word
	if !first || strings.HasPrefix(word, "-") {
		probe = strings.ReplaceAll(word, "=", "-")
	}
	if quoted, err := syntax.Quote(probe, syntax.LangBash); err == nil && quoted == probe {
		return word
	}
	// No argument can hold a NUL, and it is all that Quote refuses.
	quoted, _ := syntax.Quote(strings.ReplaceAll(word, "\x00", ""), syntax.LangBash)
	return quoted
}

// Batches splits words into groups that each fit one command line. Linux
// limits a single argument, and so a shell script, to 128 KiB.
func Batches(words []string, bytesEach int) [][]string {
	var batches [][]string
	start, size := 0, 0
	for i, word := range words {
		cost := len(Quote(word)) + 1
		if size+cost > bytesEach && i > start {
			batches = append(batches, words[start:i])
			start, size = i, 0
		}
		size += cost
	}
	if start < len(words) {
		batches = append(batches, words[start:])
	}
	return batches
}

// BatchBytes is a size for [Batches] that leaves room for the rest of a command.
const BatchBytes = 96 << 10

// EachBatch calls run with as many words at a time as fit a command line. It
// goes on after a batch that exits non-zero, and returns the worst error.
func EachBatch(words []string, run func(batch []string) error) error {
	var failure error
	for _, batch := range Batches(words, BatchBytes) {
		err := run(batch)
		if ExitCode(err) < 0 {
			return err
		}
		if failure == nil {
			failure = err
		}
	}
	return failure
}
