package plan

import (
	"strings"
)

// clip shortens s to at most limit characters.
func clip(s string, limit int) string {
	if len(s) > limit {
		if runes := []rune(s); len(runes) > limit {
			return string(runes[:limit-1]) + "…"
		}
	}
	return s
}

// headline shortens a text to a title.
func headline(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return clip(line, 100)
}

// oneLine joins the words of s with single spaces.
func oneLine(s string) string { return strings.Join(strings.FieldsFunc(s, isGap), " ") }

// isOneOf reports whether a list with spaces between has the word.
func isOneOf(word, list string) bool {
	for candidate := range strings.FieldsSeq(list) {
		if candidate == word {
			return true
		}
	}
	return false
}
