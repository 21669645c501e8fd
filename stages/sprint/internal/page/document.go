package page

import (
	"bytes"
	"fmt"
	"html"
	"strings"
	"unicode"

	"github.com/sluice/sluice/internal/proc"
)

// A document is HTML under construction. It stands in for html/template, which
// every start of mage and sluice would pay for.
type document struct{ bytes.Buffer }

// Markup is HTML of this package's own. A string constant converts to it, and
// a variable does not, so no text becomes a format by mistake.
type markup string

// Prose is text that may be long: an error, a summary, a line of a patch.
type prose string

// The bounds on text, in bytes.
const (
	maxLabel = 200
	maxProse = 8 << 10
)

// add formats as fmt does, with every argument but numbers and markup cut to
// length and escaped. Attributes must be quoted, and hold no text as URL or CSS.
func (d *document) add(format markup, args ...any) {
	for i, arg := range args {
		switch arg := arg.(type) {
		case markup, int, float64:
		case prose:
			args[i] = escape(string(arg), maxProse)
		default:
			args[i] = escape(fmt.Sprint(arg), maxLabel)
		}
	}
	fmt.Fprintf(d, string(format), args...)
}

func escape(text string, limit int) string {
	// Direction overrides could make a patch read as other than it is.
	return html.EscapeString(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, proc.Plain(clip(text, limit))))
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// badge shows a state in words, and in the colour of that name.
func (d *document) badge(state string) {
	d.add(`<span class="badge" data-state="%s">%s</span>`, state, state)
}

// omitted says that n things are left out, if any are.
func (d *document) omitted(n int, things string) {
	if n > 0 {
		d.add(`<p class="note">Left out, to keep this page small: %d %s.</p>`, n, things)
	}
}
