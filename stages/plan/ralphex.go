package plan

import (
	"slices"
	"strings"
	"unicode"

	"github.com/sluice/sluice/internal/markdown"
)

// ralphexTask reads "Task 3: title".
func ralphexTask(b markdown.Block) (number, title string, ok bool) {
	if b.Kind != markdown.Heading {
		return "", "", false
	}
	rest, found := cutPrefixFold(unadorned(b.Text), "task")
	if !found {
		rest, found = cutPrefixFold(rest, "iteration")
	}
	rest = strings.TrimSpace(rest)
	if !found || rest == "" {
		return "", "", false
	}
	if unicode.IsDigit(rune(rest[0])) {
		end := strings.IndexFunc(rest+" ", func(r rune) bool { return unicode.IsSpace(r) || r == ':' })
		return strings.TrimSuffix(rest[:end], "."), afterSeparator(rest[end:]), true
	}
	// ralphex itself takes any label before a colon, but only in this exact form.
	number, title, labelled := strings.Cut(rest, ":")
	spaced := strings.HasSuffix(strings.TrimSuffix(b.Text, rest), " ")
	return strings.Join(strings.Fields(number), "-"), strings.TrimSpace(title), labelled && spaced && b.Level == 3
}

func isRalphexTask(b markdown.Block) bool {
	_, _, ok := ralphexTask(b)
	return ok
}

// ralphexStories reads the tasks of a ralphex plan, which run in order.
func ralphexStories(src *source, doc *markdown.Document) ([]boxedStory, error) {
	var stories []boxedStory
	for i, b := range doc.Blocks {
		number, title, ok := ralphexTask(b)
		if !ok {
			continue
		}
		section := doc.SectionUntil(i, func(next markdown.Block) bool { return next.Level <= b.Level || isRalphexTask(next) })
		s := boxedStory{Story: &Story{ID: "task-" + number, Title: title, Text: doc.Unticked(section), Line: b.Line}}
		for _, item := range section.Body {
			label, _ := markdown.Field(item.Text)
			switch box, _, odd := oddBox(item); {
			case odd && markdown.Label(box) == "":
				return nil, src.unclearBox(item, box, s.ID)
			case item.Box != 0:
				s.boxes, s.Criteria = append(s.boxes, item), append(s.Criteria, item.Text)
			case item.Kind == markdown.Item && (label == "create" || label == "modify" || label == "test"):
				s.Files = append(s.Files, fileClaims(item.Text)...)
			}
		}
		s.Marked = s.allTicked()
		if len(stories) > 0 {
			s.DependsOn = []string{stories[len(stories)-1].ID}
		}
		stories = append(stories, s)
	}
	return stories, nil
}

func readRalphex(src *source, doc *markdown.Document) (*Plan, error) {
	stories, err := ralphexStories(src, doc)
	if err != nil {
		return nil, err
	}
	theme, _ := cutPrefixFold(doc.Title(), "plan:")
	p := &Plan{Format: Ralphex, MarkFile: src.path, Theme: theme, Context: []string{src.path}}
	if overview, found := doc.Find("overview"); found {
		p.Goal = overview.Body.Text()
	}
	if validation, found := doc.Find("validation commands"); found {
		if end := slices.IndexFunc(validation.Body, isRalphexTask); end >= 0 {
			validation.Body = validation.Body[:end]
		}
		p.Verify = p.verification(src, validation)
	}
	for _, s := range stories {
		s.Verify = p.Verify // ralphex validates after every task
		p.Stories = append(p.Stories, s.Story)
	}
	return p, nil
}
