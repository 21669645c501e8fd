package plan

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/sluice/sluice/internal/markdown"
)

// This file reads the parts that several Markdown formats share.

func isGap(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

// cutPrefixFold is [strings.CutPrefix] in any letter case.
func cutPrefixFold(s, prefix string) (string, bool) {
	if len(s) < len(prefix) || !strings.EqualFold(s[:len(prefix)], prefix) {
		return s, false
	}
	return s[len(prefix):], true
}

// afterSeparator drops the colon or dash that stands between an id and a title.
func afterSeparator(s string) string {
	s = strings.TrimSpace(s)
	for _, separator := range []string{":", "：", "—", "–", "-- ", "- ", ". ", "| "} {
		if rest, found := strings.CutPrefix(s, separator); found {
			return strings.TrimSpace(rest)
		}
	}
	return s
}

// unadorned drops the emphasis of a heading, and any symbol before its first word.
func unadorned(heading string) string {
	heading = strings.TrimLeftFunc(heading, func(r rune) bool { return r > unicode.MaxASCII && !unicode.IsLetter(r) || r == ' ' })
	if rest, found := strings.CutPrefix(heading, "**"); found {
		return strings.Replace(rest, "**", "", 1)
	}
	return heading
}

// saysNone reports whether a value is one of the ways to leave a field empty.
func saysNone(value string) bool {
	switch markdown.Label(value) {
	case "", "none", "n a", "na", "no", "nothing", "null", "no dependencies":
		return true
	}
	return false
}

// criteriaIn returns the items of a list, or its lines where it has no items.
// A nested item without a box of its own is part of the criterion above it.
func criteriaIn(blocks markdown.Blocks) []string {
	kind := markdown.Prose
	if slices.ContainsFunc(blocks, func(b markdown.Block) bool { return b.Kind == markdown.Item }) {
		kind = markdown.Item
	}
	var parts [][]string
	margin := 0
	for _, b := range blocks {
		switch {
		case b.Kind != kind || b.Text == "":
		case len(parts) > 0 && b.Level > margin+1 && b.Box == 0:
			parts[len(parts)-1] = append(parts[len(parts)-1], b.Text)
		default:
			parts, margin = append(parts, []string{b.Text}), b.Level
		}
	}
	criteria := make([]string, len(parts))
	for i, part := range parts {
		criteria[i] = strings.TrimSpace(part[0] + " " + strings.Join(part[1:], "; "))
	}
	return criteria
}

// fileClaims reads a line such as "`a.go`, `b.go` — create" or "Modify: `a.go`".
func fileClaims(text string) []File {
	before, code, after, found := markdown.Code(text)
	if !found {
		code, after, _ = strings.Cut(text, " ")
		if before, code = "", strings.Trim(code, "*:"); !looksLikePath(code) {
			return nil
		}
	}
	paths := []string{code}
	for {
		joint, next, rest, more := markdown.Code(after)
		if joint = strings.TrimSpace(joint); !more || joint != "," && joint != "and" {
			break
		}
		paths, after = append(paths, next), rest
	}
	action := actionOf(before)
	if action == Touch {
		action = actionOf(after)
	}
	var files []File
	for _, name := range paths {
		if name != "" {
			files = append(files, File{Path: cleanPath(name), Action: action})
		}
	}
	return files
}

// cleanPath also drops the line numbers of "a.go:10-20".
func cleanPath(name string) string {
	if file, lines, found := strings.Cut(name, ":"); found && strings.Trim(lines, "0123456789-,") == "" {
		name = file
	}
	return path.Clean(strings.ReplaceAll(name, `\`, "/"))
}

func looksLikePath(word string) bool {
	extension := strings.TrimPrefix(path.Ext(word), ".")
	return !strings.ContainsAny(word, " (){}<>*$=\"'") && !strings.Contains(word, "://") &&
		(len(extension) > 0 && unicode.IsLower(rune(extension[0])) && word != "e.g" && word != "i.e" || strings.HasSuffix(word, "/"))
}

// actionOf reads the verb that words start with.
func actionOf(words string) Action {
	verb, rest, _ := strings.Cut(markdown.Label(words), " ")
	if next, _, _ := strings.Cut(strings.TrimPrefix(rest, "or "), " "); next == "create" || next == "modify" || next == "update" {
		return Touch // "create or modify"
	}
	switch verb {
	case "create", "new", "add":
		return Create
	case "modify", "extend", "replace", "update", "edit", "change":
		return Modify
	}
	return Touch
}
