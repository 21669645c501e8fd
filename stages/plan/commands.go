package plan

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sluice/sluice/internal/markdown"
)

// commandsIn returns a script for each shell fence, and for each line or item
// that gives a command in backticks. Beside a fence, only items that start with
// a command count, since the prose there explains the fence.
func commandsIn(blocks markdown.Blocks) []string {
	fenced := slices.ContainsFunc(blocks, func(b markdown.Block) bool { return b.Kind == markdown.Fence })
	var commands []string
	for _, b := range blocks {
		if b.Kind == markdown.Fence {
			commands = append(commands, allMustPass(fenceScript(b)))
		} else if !fenced || b.Kind == markdown.Item && isOnlyCode(b.Text) {
			commands = append(commands, inlineCommands(b.Text)...)
		}
	}
	return slices.DeleteFunc(commands, func(c string) bool { return c == "" })
}

func isOnlyCode(text string) bool {
	before, _, after, found := markdown.Code(text)
	return found && before == "" && after == ""
}

// inlineCommands reads "`make test` — why", "Lint: `a`" and "Run `a` and `b`".
// Code that a sentence merely mentions is no command.
func inlineCommands(text string) []string {
	before, code, after, found := markdown.Code(text)
	lead := strings.TrimRight(before, " *_")
	if !found || lead != "" && !strings.HasSuffix(lead, ":") && markdown.Label(lead) != "run" {
		return nil
	}
	if label := markdown.Label(lead); strings.HasPrefix(label, "expect") || label == "output" || label == "note" {
		return nil
	}
	commands := []string{code}
	for {
		before, code, after, found = markdown.Code(after)
		if joint := markdown.Label(before); !found || joint != "" && joint != "and" && joint != "then" || strings.ContainsAny(before, "(—–→-:=") {
			return commands
		}
		commands = append(commands, code)
	}
}

// fenceScript returns the commands of a fence, or "" if it shows something else.
func fenceScript(fence markdown.Block) string {
	switch fence.Language {
	case "", "bash", "sh", "shell", "zsh", "console", "shell-session", "terminal":
	default:
		return ""
	}
	script := strings.TrimSpace(fence.Text)
	if !strings.HasPrefix(script, "$ ") {
		return script
	}
	// A transcript: what follows a prompt is a command, and the rest its output.
	var commands []string
	continued := false
	for line := range strings.SplitSeq(script, "\n") {
		if command, prompted := strings.CutPrefix(line, "$ "); prompted || continued {
			commands = append(commands, command)
			continued = strings.HasSuffix(line, `\`)
		}
	}
	return strings.Join(commands, "\n")
}

// allMustPass closes a gap in bash -e, which goes on after a failed "a && b" or
// "! a". It puts "(exit $?)" after each, which -e does heed.
func allMustPass(script string) string {
	if !strings.ContainsAny(script, "\n;") || !strings.ContainsAny(script, "&!") {
		return script
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return script // bash will say what is wrong with it
	}
	var strict strings.Builder
	copied := 0
	for i := 1; i < len(file.Stmts); i++ {
		before := file.Stmts[i-1]
		chain, isChain := before.Cmd.(*syntax.BinaryCmd)
		if !before.Background && (before.Negated || isChain && chain.Op == syntax.AndStmt) {
			at := int(file.Stmts[i].Pos().Offset())
			strict.WriteString(script[copied:at] + "(exit $?); ")
			copied = at
		}
	}
	return strict.String() + script[copied:]
}
