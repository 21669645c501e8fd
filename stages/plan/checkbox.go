package plan

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/markdown"
)

// boxedStory is a story whose done mark is a set of checkboxes.
type boxedStory struct {
	*Story
	boxes markdown.Blocks
}

func (s boxedStory) allTicked() bool {
	return len(s.boxes) > 0 && !slices.ContainsFunc(s.boxes, func(b markdown.Block) bool { return !b.Ticked })
}

// oddBox splits an item whose box is neither empty nor ticked, such as [~].
func oddBox(b markdown.Block) (box, rest string, found bool) {
	mark, rest, closed := strings.Cut(b.Text, "]")
	mark, opened := strings.CutPrefix(mark, "[")
	found = b.Kind == markdown.Item && b.Box == 0 && opened && closed && utf8.RuneCountInString(mark) <= 2 && strings.HasPrefix(rest, " ")
	return "[" + mark + "]", strings.TrimSpace(rest), found
}

func (s *source) unclearBox(b markdown.Block, box, id string) error {
	return s.errorAt(b.Line, "cannot tell from %s whether %s is done", box, id).WithFix("Write [ ] or [x].")
}

// boxEdits ticks or clears the boxes of a story that read finds in src.
func boxEdits(src *source, read func(*source, *markdown.Document) ([]boxedStory, error), story *Story, done bool) ([]edit, error) {
	doc, err := src.markdown()
	if err != nil {
		return nil, err
	}
	stories, err := read(src, doc)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(stories, func(s boxedStory) bool {
		s.tidy()
		return s.ID == story.ID && s.Title == story.Title
	})
	if at < 0 {
		return nil, storyGone(src, story)
	}
	if stories[at].Marked == done {
		return nil, nil
	}
	mark := " "
	if done {
		mark = "x"
		if slices.ContainsFunc(doc.Blocks, func(b markdown.Block) bool { return src.text[b.Box:b.BoxEnd] == "X" }) {
			mark = "X"
		}
	}
	var edits []edit
	for _, box := range stories[at].boxes {
		if box.Ticked != done {
			edits = append(edits, edit{Start: box.Box, End: box.BoxEnd, Text: mark})
		}
	}
	return edits, nil
}
