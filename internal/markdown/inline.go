package markdown

import (
	"strings"
	"unicode"
)

// Label reduces a heading or a field's name to its words in lower case, so
// that "**Depends  On:**" and "depends_on" are both "depends on".
func Label(text string) string {
	var label strings.Builder
	label.Grow(len(text))
	gap := false
	for _, r := range text {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			gap = label.Len() > 0
			continue
		}
		if gap {
			label.WriteByte(' ')
			gap = false
		}
		label.WriteRune(unicode.ToLower(r))
	}
	return label.String()
}

// Field splits a line such as "**Depends on**: none" into its [Label] and its
// value. The label is "" where the line has no such form.
func Field(text string) (label, value string) {
	const longestLabel = 48
	name, value, found := strings.Cut(text, ":")
	if !found && strings.HasPrefix(text, "**") && strings.HasSuffix(text, "**") {
		found = true
	}
	if !found || len(name) > longestLabel || strings.Contains(name, "`") {
		return "", ""
	}
	for _, emphasis := range []string{"**", "__"} {
		if strings.Count(name, emphasis) == 1 {
			value = strings.Replace(value, emphasis, "", 1)
		}
	}
	return Label(name), strings.TrimSpace(value)
}

// Code returns the first code span of text, and what stands before and after it.
func Code(text string) (before, code, after string, found bool) {
	start := strings.IndexByte(text, '`')
	if start < 0 {
		return text, "", "", false
	}
	rest := strings.TrimLeft(text[start:], "`")
	code, after, found = strings.Cut(rest, text[start:len(text)-len(rest)])
	if !found {
		return text, "", "", false
	}
	return text[:start], strings.TrimSpace(code), after, true
}

// CodeSpans returns every code span of text.
func CodeSpans(text string) []string {
	var spans []string
	for {
		_, code, after, found := Code(text)
		if !found {
			return spans
		}
		spans, text = append(spans, code), after
	}
}
