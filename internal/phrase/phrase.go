// Package phrase words counts and lists for messages.
package phrase

import (
	"fmt"
	"strings"
)

// Count returns "1 story" or "2 stories".
func Count(n int, noun string) string {
	switch stem, endsInY := strings.CutSuffix(noun, "y"); {
	case n == 1:
	case endsInY:
		noun = stem + "ies"
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Abridge joins the first few of items, and counts the rest.
func Abridge(items []string, separator string, limit int) string {
	if len(items) <= limit {
		return strings.Join(items, separator)
	}
	gap := " "
	if separator == "\n" {
		gap = separator
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(items[:limit], separator), gap, len(items)-limit)
}
