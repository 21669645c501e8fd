package checklist

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
)

// Fix tells the reader what to do about a result: either a Command with its
// Why, or a step to take ByHand.
type Fix struct {
	Command string `json:"command,omitempty"`
	Why     string `json:"why,omitempty"`
	ByHand  string `json:"byHand,omitempty"`
	// SourceCheckout marks a Command that works only in a checkout of the
	// source, such as "go test", "make" or "./scripts/mend.sh". Unmarked, such
	// a command is an error: the user of an installed tool could not run it.
	SourceCheckout bool `json:"sourceCheckout,omitempty"`
}

// MarshalJSON encodes the zero Fix as null.
func (f Fix) MarshalJSON() ([]byte, error) {
	if f == (Fix{}) {
		return []byte("null"), nil
	}
	type fields Fix
	return json.Marshal(fields(f))
}

// flaw says why f would not help its reader, or returns "".
func (f Fix) flaw(justRun []string) string {
	words := strings.Fields(f.Command)
	switch {
	case len(words) == 0 && strings.TrimSpace(f.ByHand) == "":
		return "it has no fix"
	case len(words) == 0:
		return ""
	case f.ByHand != "":
		return "its fix is both a command and a step by hand"
	case strings.TrimSpace(f.Why) == "":
		return "its fix does not say why to run `" + f.Command + "`"
	case slices.EqualFunc(words, justRun, strings.EqualFold):
		return "its fix is the command that was just run"
	case !f.SourceCheckout && needsCheckout(words):
		return "its fix `" + f.Command + "` needs a source checkout and is not marked SourceCheckout"
	}
	return ""
}

// needsCheckout reports whether any command among words builds the source or
// runs a file of the repository.
func needsCheckout(words []string) bool {
	starts := true
	for i, word := range words {
		if starts && strings.Contains(word, "=") {
			continue // a variable set for the command
		}
		if starts && runsSource(word, words[i+1:]) {
			return true
		}
		starts = word == "&&" || word == "||" || word == "|" || strings.HasSuffix(word, ";")
	}
	return false
}

func runsSource(program string, args []string) bool {
	first := ""
	if len(args) > 0 {
		first = args[0]
	}
	switch strings.TrimSuffix(program, ";") {
	case "make":
		return true
	case "go":
		fromRegistry := slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "@") })
		return !fromRegistry && slices.Contains([]string{"test", "build", "run", "generate", "vet", "install"}, first)
	case "sh", "bash", "node", "python", "python3":
		return isRelativePath(first)
	}
	return isRelativePath(program)
}

func isRelativePath(word string) bool {
	word = strings.TrimLeft(word, `'"`)
	return strings.Contains(word, "/") && !path.IsAbs(word) && !strings.ContainsAny(word[:1], "~$")
}
