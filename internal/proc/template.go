package proc

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Template is a script with placeholders that stand for lists of words.
type Template struct {
	script string
	// slots are where the placeholders are, in order.
	slots []slot
}

type slot struct {
	offset      int
	placeholder string
}

// ParseTemplate finds placeholders such as {files} in script. One inside quotes
// is an error, since there the shell would run what a file's name says.
func ParseTemplate(script string, placeholders ...string) (Template, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return Template{}, err
	}
	t := Template{script: script}
	quoted := map[syntax.Node]bool{}
	syntax.Walk(file, func(node syntax.Node) bool {
		var text string
		switch node := node.(type) {
		case *syntax.DblQuoted:
			markAll(quoted, node.Parts)
		case *syntax.Redirect:
			if node.Hdoc != nil {
				markAll(quoted, node.Hdoc.Parts)
			}
		case *syntax.SglQuoted:
			text, quoted[node] = node.Value, true
		case *syntax.Lit:
			text = script[node.Pos().Offset():min(int(node.End().Offset()), len(script))]
		}
		for _, placeholder := range placeholders {
			if i := strings.Index(text, placeholder); i >= 0 && quoted[node] {
				err = fmt.Errorf("%s is inside quotes", placeholder)
			} else if i >= 0 {
				t.slots = append(t.slots, slot{int(node.Pos().Offset()) + i, placeholder})
			}
		}
		return true
	})
	slices.SortFunc(t.slots, func(a, b slot) int { return a.offset - b.offset })
	return t, err
}

func markAll(set map[syntax.Node]bool, parts []syntax.WordPart) {
	for _, part := range parts {
		set[part] = true
	}
}

// Has reports whether the script uses a placeholder.
func (t Template) Has(placeholder string) bool {
	return slices.ContainsFunc(t.slots, func(s slot) bool { return s.placeholder == placeholder })
}

// Expand returns as many scripts as it takes to pass every word once, quoted.
func (t Template) Expand(words map[string][]string) []string {
	choices := []map[string]string{{}}
	for _, placeholder := range slices.Sorted(maps.Keys(words)) {
		if !t.Has(placeholder) {
			continue
		}
		var next []map[string]string
		for _, batch := range Batches(words[placeholder], BatchBytes/len(t.slots)) {
			for _, choice := range choices {
				next = append(next, maps.Clone(choice))
				next[len(next)-1][placeholder] = Quote(batch...)
			}
		}
		choices = next
	}
	scripts := make([]string, len(choices))
	for i, choice := range choices {
		script := t.script
		for _, s := range slices.Backward(t.slots) {
			script = script[:s.offset] + choice[s.placeholder] + script[s.offset+len(s.placeholder):]
		}
		scripts[i] = script
	}
	return scripts
}
