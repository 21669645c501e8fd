package config

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sluice/sluice/internal/proc"
)

// Each method here returns the value of a key, or its default where the key is
// absent. One that meets a bad value records that in the document.

func (t table) mistyped(key, want, example string) {
	t.fail(key, fmt.Sprintf("Write it like %s = %s.", key, example), "%s must be %s, not %s", key, want, describe(t.values[key]))
}

func (t table) text(key string) string {
	s, ok := t.values[key].(string)
	switch {
	case !t.has(key):
	case !ok:
		t.mistyped(key, "text in quotes", `"…"`)
	case strings.TrimSpace(s) == "":
		t.fail(key, "Give it a value, or remove the line.", "%s is empty", key)
	case strings.Contains(s, "\x00"):
		t.fail(key, "Remove that character.", "%s holds a NUL character", key)
	}
	return s
}

func (t table) oneOf(key string, choices ...string) string {
	s := t.text(key)
	if s != "" && !slices.Contains(choices, s) {
		t.fail(key, suggest(s, choices), "%s cannot be %.60q (the nearest is %q)", key, s, nearest(s, choices))
	}
	return s
}

func (t table) script(key string) string {
	s := t.text(key)
	if s == "" {
		return ""
	}
	if _, err := proc.Calls(s); err != nil {
		t.fail(key, "Correct the command, which runs under bash.", "%s is not valid shell: %v", key, err)
	}
	return s
}

func (t table) flag(key string, unset bool) bool {
	if !t.has(key) {
		return unset
	}
	b, ok := t.values[key].(bool)
	if !ok {
		t.mistyped(key, "true or false", "true")
	}
	return b
}

func (t table) count(key string) int {
	n, _ := t.values[key].(int64)
	if t.has(key) && (n < 1 || n > math.MaxInt32) {
		t.mistyped(key, "a whole number from 1 up", "3")
	}
	return int(n)
}

func (t table) amount(key string) float64 {
	x, _ := t.values[key].(float64)
	if n, ok := t.values[key].(int64); ok {
		x = float64(n)
	}
	if t.has(key) && (x <= 0 || math.IsNaN(x) || math.IsInf(x, 0)) {
		t.mistyped(key, "a number above 0", "25.0")
	}
	return x
}

func (t table) duration(key string, unset time.Duration) time.Duration {
	if !t.has(key) {
		return unset
	}
	s, _ := t.values[key].(string)
	d, err := time.ParseDuration(s)
	if err != nil || d <= 0 {
		t.mistyped(key, "a duration above 0, with its unit", `"90s", "10m" or "1h30m"`)
	}
	return d
}

// words returns nil only where key is absent.
func (t table) words(key string) []string {
	if !t.has(key) {
		return nil
	}
	list, isList := t.values[key].([]any)
	words, allText := each[string](list)
	switch single, isText := t.values[key].(string); {
	case isText:
		t.mistyped(key, "a list", fmt.Sprintf("[%.60q]", single))
	case !isList:
		t.mistyped(key, "a list", `["a", "b"]`)
	case !allText:
		t.fail(key, "Put each item in quotes.", "%s has an item that is not text", key)
	}
	return words
}

// list is words of which none may be blank.
func (t table) list(key string) []string {
	items := t.words(key)
	if slices.ContainsFunc(items, func(item string) bool { return strings.TrimSpace(item) == "" }) {
		t.fail(key, "Remove that item.", "%s has an empty item", key)
	}
	return items
}

func (t table) path(key string) string {
	if s := t.text(key); s != "" {
		return t.inside(key, s)
	}
	return ""
}

func (t table) paths(key string) []string {
	items := t.list(key)
	for i, item := range items {
		items[i] = t.inside(key, item)
	}
	return items
}

func (t table) patterns(key string) []string {
	items := t.list(key)
	for i, item := range items {
		switch {
		case strings.HasPrefix(item, "!"):
			t.fail(key, "Leave files out of a check with exclude.", "%s has %q, but a pattern cannot be negated", key, item)
		case !doublestar.ValidatePattern(item):
			t.fail(key, `Close each [ and {, or put \ before it.`, "%s has %q, which is not a valid pattern", key, item)
		case strings.Contains(item, `\**`) || strings.Contains(item, `\*.`):
			t.fail(key, "Separate folders with /.", "%s has %q, in which a backslash is no separator", key, item)
		}
		if item == "." || strings.HasSuffix(item, "/") {
			item += "/**"
		}
		items[i] = t.inside(key, item)
	}
	return items
}

// inside returns name in its shortest form, which must not leave the repository.
func (t table) inside(key, name string) string {
	clean := path.Clean(name)
	first, _, _ := strings.Cut(clean, "/")
	if first == "" || first == ".." || first == "~" {
		t.fail(key, "Give a path from the root of the repository, with no leading / or ..",
			"%s has %q, which is outside the repository", key, name)
	}
	return clean
}
