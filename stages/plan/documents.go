package plan

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/markdown"
)

// documents picks the spec, the constraints and the taste, by name, out of what
// the agent is given to read.
func (in *inspection) documents() buildDocuments {
	var docs buildDocuments
	for _, file := range existing(in.repo.Root, slices.Concat(in.Sprint.Context, in.Config.Sprint.Context)...) {
		switch strings.ToLower(path.Base(file)) {
		case "spec.md":
			docs.spec = cmp.Or(docs.spec, file)
		case "constraints.md":
			docs.constraints = cmp.Or(docs.constraints, file)
		case "taste.md":
			docs.taste = cmp.Or(docs.taste, file)
		}
	}
	return docs
}

// document is a parsed document; the zero one is empty.
type document struct {
	path   string
	blocks markdown.Blocks
}

func (d document) at(b markdown.Block) string { return fmt.Sprintf("%s:%d", d.path, b.Line) }

func (d document) quote(b markdown.Block) string { return d.at(b) + ": " + clip(b.Text, 160) }

func (in *inspection) checkDocuments(context.Context) outcome {
	var o outcome
	var compared []string
	unread := newRollUp(Warning, "Documents cannot be read", "Mend them, or correct the list of context documents.")
	read := func(file string) document {
		if file == "" {
			return document{}
		}
		_, doc, err := readMarkdown(in.repo.Root, file)
		if err != nil {
			unread.add(file, err.Error(), file)
			return document{}
		}
		compared = append(compared, file)
		return document{file, slices.DeleteFunc(doc.Blocks, func(b markdown.Block) bool { return b.Kind == markdown.Fence })}
	}
	for _, file := range in.Config.Sprint.Context {
		if _, err := os.Stat(under(in.repo.Root, file)); err != nil && !strings.ContainsAny(file, "*?[{") {
			unread.add(config.FileName, "context names "+file+", which does not exist", file)
		}
	}
	paths := in.documents()
	spec, constraints, taste := read(paths.spec), read(paths.constraints), read(paths.taste)
	o.checked = "there are no constraints to compare with"
	if constraints.path != "" {
		o.checked = "compared " + strings.Join(compared, ", ")
		o.addAll(contradictions(taste, constraints), repetitions(spec, constraints), staleCitations(spec, constraints))
	}
	o.addAll(unread)
	return o
}

// repetitions finds a spec that copies the constraints, and so will drift from them.
func repetitions(spec, constraints document) *rollUp {
	const longLine, tooMany = 40, 3
	found := newRollUp(Warning, "The spec repeats the constraints", "Keep each rule in the constraints alone, and refer to it from the spec.")
	lines := map[string]bool{}
	for _, b := range constraints.blocks {
		if b.Kind != markdown.Heading && len(b.Text) >= longLine {
			lines[markdown.Label(b.Text)] = true
		}
	}
	delete(lines, "") // the rule under a table's head
	for _, b := range spec.blocks {
		if line := markdown.Label(b.Text); lines[line] {
			delete(lines, line)
			found.add(spec.at(b), spec.quote(b), spec.path, constraints.path)
		}
	}
	if len(found.Evidence) < tooMany {
		found.Evidence = nil
	}
	return found
}

// staleCitations finds a §N that is a section neither of the constraints, nor
// of another document that the spec names beside it.
func staleCitations(spec, constraints document) *rollUp {
	found := newRollUp(Warning, "The spec cites sections that the constraints lack", "Correct the numbers, or add the sections.")
	sections, elsewhere := map[string]bool{}, map[string]bool{}
	for _, b := range constraints.blocks {
		if b.Kind == markdown.Heading || strings.HasPrefix(strings.TrimLeft(b.Text, "*"), "§") {
			heading, _ := cutPrefixFold(strings.TrimLeft(b.Text, "*§ "), "section ")
			for _, number := range append(citations(b.Text), sectionNumber(heading)) {
				sections[number] = true
			}
		}
	}
	aboutConstraints := func(b markdown.Block) bool { return strings.Contains(strings.ToLower(b.Text), "constraints") }
	for _, b := range spec.blocks {
		if (strings.Contains(b.Text, ".md") || strings.Contains(b.Text, "RFC")) && !aboutConstraints(b) {
			for _, number := range citations(b.Text) {
				elsewhere[number] = true
			}
		}
	}
	for _, b := range spec.blocks {
		stale := func(number string) bool { return !sections[number] && (aboutConstraints(b) || !elsewhere[number]) }
		if b.Kind != markdown.Heading && slices.ContainsFunc(citations(b.Text), stale) {
			found.add(spec.at(b), spec.quote(b), spec.path, constraints.path)
		}
	}
	return found
}

func citations(text string) []string {
	var numbers []string
	for _, after := range strings.Split(text, "§")[1:] {
		if number := sectionNumber(strings.TrimSpace(after)); number != "" {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

func sectionNumber(text string) string {
	return strings.TrimRight(text[:len(text)-len(strings.TrimLeft(text, "0123456789."))], ".")
}
