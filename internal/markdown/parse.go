package markdown

import (
	"strconv"
	"strings"
	"unicode"
)

// Parse splits source into blocks. Lines may end in "\n", "\r\n" or "\r".
// The error, if any, is an [*Error].
func Parse(source string) (*Document, error) {
	p := parser{source: source, blocks: make(Blocks, 0, min(strings.Count(source, "\n"), len(source)/16))}
	doc := &Document{Source: source, FrontMatter: p.frontMatter()}
	for p.next() {
		if err := p.block(); err != nil {
			return nil, err
		}
	}
	p.endItem()
	doc.Blocks = p.blocks
	return doc, nil
}

// lines is a cursor over the lines of a text.
type lines struct {
	source     string
	number     int
	start, end int    // of the current line, with its line end
	raw        string // the current line, without its line end
	text       string // raw without the space around it
	indent     int    // the bytes of raw before text
}

func (l *lines) next() bool {
	if l.end == len(l.source) {
		return false
	}
	l.number++
	l.start, l.raw = l.end, l.source[l.end:]
	l.end = len(l.source)
	if n := strings.IndexAny(l.raw, "\r\n"); n >= 0 {
		l.end = l.start + n + 1
		if strings.HasPrefix(l.raw[n:], "\r\n") {
			l.end++
		}
		l.raw = l.raw[:n]
	}
	l.text = strings.TrimLeftFunc(l.raw, isBlank)
	l.indent = len(l.raw) - len(l.text)
	l.text = strings.TrimRightFunc(l.text, isBlank)
	return true
}

// isBlank includes the invisible characters that pasting and joining files leave.
func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' }

type parser struct {
	lines
	blocks  Blocks
	wrapped []string // the lines of the item that is still open
}

func (p *parser) frontMatter() []string {
	ahead := p.lines
	for ahead.next() {
		if ahead.text != "" {
			break
		}
	}
	if ahead.text != "---" {
		return nil
	}
	var matter []string
	for ahead.next() && !strings.HasPrefix(ahead.text, "##") {
		if ahead.text == "---" {
			p.lines = ahead
			return matter
		}
		if len(matter) == 0 && ahead.text != "" && !strings.Contains(ahead.text, ":") || strings.HasPrefix(ahead.text, "- [") {
			break // the "---" was a rule
		}
		matter = append(matter, ahead.raw)
	}
	return nil
}

func (p *parser) block() error {
	b := Block{Line: p.number, Start: p.start, Level: p.indent, Text: p.text}
	switch {
	case p.text == "":
		p.endItem()
	case strings.HasPrefix(p.text, "<!--"):
		p.endItem()
		return p.comment()
	case fenceMarker(p.text) != "":
		return p.fence(b)
	case isRule(p.text):
		p.endItem()
		p.underline()
	case p.heading(&b):
		p.add(b)
	case p.item(&b):
		p.add(b)
		p.wrapped = append(p.wrapped, b.Text)
	case len(p.wrapped) > 0 && (p.indent > 0 || !strings.HasPrefix(p.text, "**")):
		p.wrapped = append(p.wrapped, p.text)
	default:
		p.add(b)
	}
	return nil
}

func (p *parser) add(b Block) {
	p.endItem()
	p.blocks = append(p.blocks, b)
}

func (p *parser) endItem() {
	if len(p.wrapped) > 1 {
		p.blocks[len(p.blocks)-1].Text = strings.TrimSpace(strings.Join(p.wrapped, " "))
	}
	p.wrapped = p.wrapped[:0]
}

func (p *parser) comment() error {
	opened := p.number
	for !strings.Contains(p.text, "-->") {
		if !p.next() {
			return &Error{Line: opened, Cause: "this comment is never closed", Fix: "End it with -->."}
		}
	}
	return nil
}

func isRule(text string) bool {
	return len(text) >= 3 && strings.ContainsAny(text[:1], "-=*_") && strings.Trim(text, text[:1]+" ") == ""
}

// underline turns a lone plain line above the current rule into a heading.
func (p *parser) underline() {
	n := len(p.blocks)
	if n == 0 || n > 1 && p.blocks[n-2].Kind != Fence && p.blocks[n-2].Line == p.number-2 {
		return
	}
	above := &p.blocks[n-1]
	level := strings.IndexByte("=-", p.text[0]) + 1
	if level > 0 && above.Kind == Prose && above.Line == p.number-1 && !strings.ContainsAny(above.Text[:1], "*`|") {
		above.Kind, above.Level = Heading, level
	}
}

func (p *parser) heading(b *Block) bool {
	rest := strings.TrimLeft(p.text, "#")
	level := len(p.text) - len(rest)
	text := strings.TrimSpace(rest)
	// "#12" is a reference and an indented "# x" a shell comment, but two or
	// more marks are meant as a heading however they are spaced.
	if level == 0 || level > 6 || level == 1 && (text == rest || p.indent > 3) {
		return false
	}
	if open := strings.TrimRight(text, "#"); strings.HasSuffix(open, " ") {
		text = strings.TrimSpace(open)
	}
	b.Kind, b.Level, b.Text = Heading, level, text
	return true
}

// item takes a box for an item's start even where the bullet was left out.
func (p *parser) item(b *Block) bool {
	rest, bulleted := cutBullet(p.text)
	text := strings.TrimLeftFunc(rest, unicode.IsSpace)
	if inside, isBox := box(text); isBox {
		b.Box = p.start + p.indent + len(p.text) - len(text) + len("[")
		b.BoxEnd, b.Ticked = b.Box+len(inside), strings.ContainsAny(inside, "xX")
		text = strings.TrimSpace(text[len(inside)+len("[]"):])
	} else if !bulleted || text == rest {
		return false
	}
	b.Kind, b.Text = Item, text
	return true
}

// box returns what is inside the checkbox that text starts with.
func box(text string) (inside string, found bool) {
	rest, opened := strings.CutPrefix(text, "[")
	if !opened {
		return "", false
	}
	inside, rest, closed := strings.Cut(rest, "]")
	mark := strings.TrimSpace(inside)
	spaced := inside != "" || rest == "" || rest[0] == ' ' // []byte is no box
	return inside, closed && spaced && (mark == "" || mark == "x" || mark == "X") && !strings.HasPrefix(rest, "(")
}

func cutBullet(text string) (rest string, found bool) {
	for _, bullet := range []string{"-", "*", "+", "•", "–"} {
		if rest, found := strings.CutPrefix(text, bullet); found {
			return rest, true
		}
	}
	rest = strings.TrimLeft(text, "0123456789")
	if rest != text && (strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, ")")) {
		return rest[1:], true
	}
	return text, false
}

// fenceMarker returns the backticks or tildes with which text opens or closes
// a fence, or "".
func fenceMarker(text string) string {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return ""
	}
	info := strings.TrimLeft(text, text[:1])
	if text[0] == '`' && strings.Contains(info, "`") {
		return ""
	}
	return text[:len(text)-len(info)]
}

func (p *parser) fence(b Block) error {
	marker := fenceMarker(p.text)
	margin := p.raw[:p.indent]
	b.Kind = Fence
	b.Language, _, _ = strings.Cut(strings.ToLower(strings.TrimSpace(p.text[len(marker):])), " ")
	quotesMarkdown := b.Language == "markdown" || b.Language == "md"
	unclosed := &Error{Line: b.Line, Cause: "this code fence is never closed", Fix: "End it with a line of " + marker + "."}

	var code []string
	nested, sawHeading := 0, false
	for p.next() {
		inner := fenceMarker(p.text)
		switch {
		case !strings.HasPrefix(inner, marker):
			sawHeading = sawHeading || strings.HasPrefix(p.raw, "##")
		case inner == p.text && nested == 0:
			b.Text = strings.Trim(strings.Join(code, "\n"), "\n")
			p.add(b)
			return nil
		case inner == p.text:
			nested--
		case quotesMarkdown:
			nested++
		case sawHeading:
			unclosed.Cause = "this code fence is still open where another starts, on line " + strconv.Itoa(p.number)
			unclosed.Fix = "End it with a line of " + marker + ", or give it a longer marker if it quotes the other."
			return unclosed
		}
		code = append(code, strings.TrimRight(strings.TrimPrefix(p.raw, margin), " \t"))
	}
	return unclosed
}
