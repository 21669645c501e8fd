package agent

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/proc"
)

// A shellGrant is what an agent that edits may run.
type shellGrant struct {
	prefixes []string // each allows a command with any further arguments
	scripts  []script
}

// A script holds a check that is more than plain words. No two CLIs match
// quotes, pipes and substitutions alike, but all can allow one file to be run.
type script struct{ invocation, text string }

func grantShell(commands []string, scratch string) (shellGrant, error) {
	// Some CLIs have no tool of their own to delete or rename a file, or to
	// read a log outside the worktree.
	grant := shellGrant{prefixes: []string{"cat", "git diff", "git log", "git mv", "git rm", "git show", "git status", "ls"}}
	for _, text := range commands {
		calls, _ := proc.Calls(text) // what does not parse fails in its script, with the shell's own message
		for _, call := range calls {
			if prefix := prefixOf(call); prefix != "" {
				grant.prefixes = append(grant.prefixes, prefix)
			}
		}
		if len(calls) > 0 && strings.Join(calls[0].Words, " ") == strings.TrimSpace(text) && allPlain(calls[0].Words) && prefixOf(calls[0]) != "" {
			continue
		}
		file := filepath.Join(scratch, fmt.Sprintf("check-%d.sh", len(grant.scripts)+1))
		if err := os.WriteFile(file, []byte("set -e -o pipefail\n"+text+"\n"), 0o400); err != nil {
			return shellGrant{}, err
		}
		invocation := proc.Quote("bash", file)
		grant.scripts = append(grant.scripts, script{invocation, text})
		grant.prefixes = append(grant.prefixes, invocation)
	}
	slices.Sort(grant.prefixes)
	grant.prefixes = slices.Compact(grant.prefixes)
	return grant, nil
}

// prefixOf cuts a call down to its program and subcommand, so that an agent
// that may run all tests may also run one. It is "" where no prefix is safe.
func prefixOf(call proc.Call) string {
	words := call.Words
	hasSubcommand := len(words) > 1 && !strings.HasPrefix(words[1], "-")
	if hasSubcommand {
		words = words[:2]
	}
	if call.Script || !allPlain(words) {
		return ""
	}
	switch path.Base(words[0]) {
	case "env", "exec", "find", "nice", "nohup", "stdbuf", "sudo", "time", "timeout", "xargs":
		return "" // these run whatever follows
	case "rm":
		return "" // a check's clean-up is no reason to allow it elsewhere
	case "bash", "dash", "sh", "zsh":
		if !hasSubcommand {
			return ""
		}
	}
	return strings.Join(words, " ")
}

// allPlain reports whether the words mean nothing special to a shell, nor to
// any CLI's patterns.
func allPlain(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool {
		return word == "" || strings.ContainsFunc(word, func(r rune) bool {
			return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && !strings.ContainsRune("0123456789-_./=:@+", r)
		})
	})
}

// instructions tell the agent what it may run, which saves it paid guesses.
func (g shellGrant) instructions() string {
	var text strings.Builder
	text.WriteString("\n\nNobody can approve a command for you. You may run these, with any further arguments, one at a time:\n")
	for _, prefix := range g.prefixes {
		fmt.Fprintf(&text, "- %s\n", prefix)
	}
	for _, s := range g.scripts {
		fmt.Fprintf(&text, "\n`%s` runs:\n    %s\n", s.invocation, strings.ReplaceAll(strings.TrimSpace(s.text), "\n", "\n    "))
	}
	return text.String()
}
