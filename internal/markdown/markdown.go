// Package markdown splits a Markdown file into the blocks that a plan is made
// of, in one pass, and keeps the byte position of each so that a caller can
// tick a box and change nothing else.
//
// It is no renderer. Where CommonMark would let an unclosed fence or comment
// swallow the rest of a file, it reports an error: a plan must not lose stories
// in silence.
package markdown

import (
	"fmt"
	"strings"
)

// Kind says what a block is.
type Kind int

// The kinds of block.
const (
	Prose   Kind = iota // one line of a paragraph, table or quotation
	Heading             // underlined, or after a run of #
	Item                // one list item, without the items nested in it
	Fence               // fenced code
)

// Block is one piece of a document.
type Block struct {
	Kind  Kind
	Line  int // counts from 1
	Start int // the offset of its first line
	Level int // a heading's level; the indentation of anything else

	// Text is the content without its markers. The lines of a wrapped item are
	// joined by spaces, and those of a fence by "\n".
	Text string

	Language string // of a fence, in lower case

	// Box and BoxEnd are the offsets of what is inside an item's checkbox, or 0.
	Box, BoxEnd int
	Ticked      bool
}

// Section is a heading with all that stands under it.
type Section struct {
	Heading Block
	Body    Blocks
	End     int // the offset after its last byte
}

// Blocks is a run of blocks.
type Blocks []Block

// Document is a parsed file.
type Document struct {
	Source      string
	FrontMatter []string // the lines between the two "---"
	Blocks      Blocks
}

// Error says why a document cannot be read with certainty.
type Error struct {
	Line       int
	Cause, Fix string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// Section returns the section that the heading d.Blocks[i] opens.
func (d *Document) Section(i int) Section {
	return d.SectionUntil(i, func(next Block) bool { return next.Level <= d.Blocks[i].Level })
}

// SectionUntil returns the section from d.Blocks[i] to the first later heading
// for which ends is true.
func (d *Document) SectionUntil(i int, ends func(heading Block) bool) Section {
	for j := i + 1; j < len(d.Blocks); j++ {
		if next := d.Blocks[j]; next.Kind == Heading && ends(next) {
			return Section{Heading: d.Blocks[i], Body: d.Blocks[i+1 : j], End: next.Start}
		}
	}
	return Section{Heading: d.Blocks[i], Body: d.Blocks[i+1:], End: len(d.Source)}
}

// Find returns the first section whose heading, read as a [Label], is name.
func (d *Document) Find(name string) (Section, bool) {
	for i, b := range d.Blocks {
		if b.Kind == Heading && Label(b.Text) == name {
			return d.Section(i), true
		}
	}
	return Section{}, false
}

// Title returns the text of the first heading of level 1, or "".
func (d *Document) Title() string {
	for _, b := range d.Blocks {
		if b.Kind == Heading && b.Level == 1 {
			return b.Text
		}
	}
	return ""
}

// Unticked returns the source of a section with every box empty and "\n" for
// each line end, so that it reads the same however far the work has come.
func (d *Document) Unticked(s Section) string {
	var text strings.Builder
	at := s.Heading.Start
	for _, blocks := range []Blocks{{s.Heading}, s.Body} {
		for _, b := range blocks {
			if b.Box != 0 {
				text.WriteString(d.Source[at:b.Box] + " ")
				at = b.BoxEnd
			}
		}
	}
	text.WriteString(d.Source[at:s.End])
	unix := strings.ReplaceAll(strings.ReplaceAll(text.String(), "\r\n", "\n"), "\r", "\n")
	return strings.TrimSpace(unix)
}

// Text returns the text of the blocks, a line each.
func (blocks Blocks) Text() string {
	lines := make([]string, len(blocks))
	for i, b := range blocks {
		lines[i] = b.Text
	}
	return strings.Join(lines, "\n")
}
