package jsondoc

import (
	"encoding/json"
	"strings"
)

// Edit replaces the bytes from Start to End of a source with Text.
type Edit struct {
	Start, End int
	Text       string
}

// Quote returns s as a JSON string.
func Quote(s string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	return strings.TrimSuffix(out.String(), "\n")
}

// Replace returns the edit that puts literal in the place of v.
func (v Value) Replace(literal string) Edit {
	return Edit{Start: v.Start, End: v.End, Text: literal}
}

// Append returns the edit that adds an element, or a "key": value member, to
// the end of v, laid out as the one before it.
func (v Value) Append(source, literal string) Edit {
	if len(v.Items) == 0 {
		return Edit{Start: v.Start + 1, End: v.Start + 1, Text: literal}
	}
	last := v.Items[len(v.Items)-1]
	indent := source[len(strings.TrimRight(source[:last.Lead], space)):last.Lead]
	return Edit{Start: last.End, End: last.End, Text: "," + indent + literal}
}

// Remove returns the edit that takes item i out of v. It undoes [Value.Append].
func (v Value) Remove(i int) Edit {
	switch {
	case i > 0:
		return Edit{Start: v.Items[i-1].End, End: v.Items[i].End}
	case len(v.Items) > 1:
		return Edit{Start: v.Items[0].Lead, End: v.Items[1].Lead}
	default:
		return Edit{Start: v.Items[0].Lead, End: v.Items[0].End}
	}
}
