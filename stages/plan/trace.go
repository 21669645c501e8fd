package plan

import (
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/markdown"
)

// problemDocument holds the user stories that a plan's stories trace to.
const problemDocument = ".claude/output/problem.md"

// tracePart asks that each story's story_ref be a heading of the problem
// document. A project with neither has nothing to trace.
func (p *Plan) tracePart(stories []*Story) Part {
	part := Part{ID: "traceability", Title: "Traceability", fix: "Give each story a story_ref that starts a heading of " + problemDocument + "."}
	_, doc, err := readMarkdown(p.root, problemDocument)
	if isAbsent(err) && !slices.ContainsFunc(p.Stories, func(s *Story) bool { return s.Ref != "" }) {
		part.Skipped = "there is no " + problemDocument + ", and no story has a story_ref"
		return part
	}
	headings := map[string]bool{}
	if err == nil {
		for _, b := range doc.Blocks {
			if b.Kind == markdown.Heading {
				headings[leadingID(b.Text)] = true
			}
		}
	}
	for _, s := range stories {
		if s.Ref == "" {
			part.Items = append(part.Items, Item{Story: s.ID, Subject: "(none)", Problem: "no story_ref"})
			continue
		}
		for ref := range strings.SplitSeq(s.Ref, ",") {
			item := Item{Story: s.ID, Subject: strings.TrimSpace(ref)}
			if err != nil {
				item.Problem = err.Error()
			} else if id := leadingID(ref); id == "" || !headings[id] {
				item.Problem = "not a heading of " + problemDocument
			}
			part.Items = append(part.Items, item)
		}
	}
	return part
}

// leadingID returns the first word of "US-001: title" or "[US-001] title", folded.
func leadingID(text string) string {
	for word := range strings.FieldsFuncSeq(unadorned(text), func(r rune) bool { return isGap(r) || strings.ContainsRune(":*`[]()—", r) }) {
		return strings.ToLower(strings.TrimSuffix(word, "."))
	}
	return ""
}
