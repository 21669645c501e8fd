// Package glob matches the path patterns of pipeline.toml. A pattern is
// relative to the root of the repository, ** spans folders, and a pattern that
// matches a folder matches all that is in it.
package glob

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const special = `*?[]{}\`

// Match reports whether pattern matches name, or a folder above it.
func Match(pattern, name string) bool {
	pattern = strings.TrimSuffix(pattern, "/")
	first := strings.IndexAny(pattern, special)
	if first < 0 {
		rest, ok := strings.CutPrefix(name, pattern)
		return pattern == "." || ok && (rest == "" || rest[0] == '/')
	}
	// Most names are turned away here, which matters in a large tree.
	if !strings.HasPrefix(name, strings.TrimSuffix(pattern[:first], "/")) {
		return false
	}
	if tail := pattern[strings.LastIndexAny(pattern, special)+1:]; !strings.Contains(name, strings.TrimPrefix(tail, "/")) {
		return false
	}
	for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '/') {
		if doublestar.MatchUnvalidated(pattern, name[:end]) {
			return true
		}
	}
	return false
}

// MayMatchBelow reports whether pattern could match a file under dir.
func MayMatchBelow(pattern, dir string) bool {
	if pattern == "." || strings.Contains(pattern, "{") { // an alternative may hold a slash
		return true
	}
	steps := strings.Split(strings.TrimSuffix(pattern, "/"), "/")
	for i, name := range strings.Split(dir, "/") {
		if i == len(steps) || steps[i] == "**" {
			return true
		}
		if !doublestar.MatchUnvalidated(steps[i], name) {
			return false
		}
	}
	return true
}

// Quote returns the pattern that matches just name.
func Quote(name string) string {
	var quoted strings.Builder
	for i := range len(name) {
		if strings.IndexByte(special, name[i]) >= 0 {
			quoted.WriteByte('\\')
		}
		quoted.WriteByte(name[i])
	}
	return quoted.String()
}

// Set is a list of patterns.
type Set []string

// Match reports whether any of the patterns matches name.
func (s Set) Match(name string) bool {
	return slices.ContainsFunc(s, func(pattern string) bool { return Match(pattern, name) })
}
