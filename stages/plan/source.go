package plan

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/jsondoc"
	"github.com/sluice/sluice/internal/markdown"
)

// The limits past which a plan is refused. Below them, time and memory are linear.
const (
	MaxFileBytes    = 32 << 20
	MaxStories      = 50_000
	MaxDependencies = 1_000_000 // implied ones included
)

// source is the text of one file of a plan.
type source struct {
	path string
	raw  string // as it is on disk
	text string // decoded, without a byte order mark

	// Lines are counted on from the last offset asked for.
	counted, newlines int
}

// readSource reads a file. The error wraps [fs.ErrNotExist] where it is absent.
func readSource(root, path string) (*source, error) {
	info, err := os.Stat(under(root, path))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fault.Usage("%s: %w", path, fs.ErrNotExist).WithFix("Create it, or name another plan with -plan.")
	case err != nil:
		return nil, unreadable(path, err)
	case !info.Mode().IsRegular():
		return nil, fault.Usage("%s is not a regular file", path).WithFix("Save the plan as a file.")
	case info.Size() > MaxFileBytes:
		return nil, fault.Usage("%s is larger than %d MiB, the limit for a plan", path, MaxFileBytes>>20).
			WithFix("Split it into sprints.")
	}
	data, err := os.ReadFile(under(root, path))
	if err != nil {
		return nil, unreadable(path, err)
	}
	return newSource(path, string(data))
}

func unreadable(path string, err error) error {
	return fault.Usage("cannot read %s: %w", path, err).WithFix("Check the path and its permissions.")
}

func newSource(path, raw string) (*source, error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), raw)
	s := &source{path: path, raw: raw, text: text}
	if err == nil && utf8.ValidString(text) && !strings.Contains(text, "\x00") {
		return s, nil
	}
	bad := strings.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || r == 0 })
	return nil, s.errorAt(s.lineOf(max(bad, 0)), "this is not UTF-8 text").WithFix("Save the file as UTF-8.")
}

func (s *source) errorAt(line int, format string, args ...any) *fault.Error {
	return fault.Usage("%s:%d: %s", s.path, line, fmt.Sprintf(format, args...))
}

func (s *source) errorIn(v jsondoc.Value, format string, args ...any) *fault.Error {
	return s.errorAt(s.lineOf(v.Lead), format, args...)
}

func (s *source) lineOf(offset int) int {
	if offset < s.counted {
		s.counted, s.newlines = 0, 0
	}
	s.newlines += strings.Count(s.text[s.counted:offset], "\n")
	s.counted = offset
	return s.newlines + 1
}

func (s *source) markdown() (*markdown.Document, error) {
	doc, err := markdown.Parse(s.text)
	if bad, ok := errors.AsType[*markdown.Error](err); ok {
		return nil, s.errorAt(bad.Line, "%s", bad.Cause).WithFix("%s", bad.Fix)
	}
	if err != nil {
		return nil, err
	}
	for _, b := range doc.Blocks {
		switch {
		case b.Kind == markdown.Fence:
		case strings.Contains(b.Text, "<<<<<<< "): // an item takes the line after it for its own
			return nil, s.errorAt(b.Line, "there is an unresolved merge conflict here").WithFix("Keep one side, and remove the markers.")
		case strings.Contains(b.Text, "\x1b"):
			return nil, s.errorAt(b.Line, "there is a terminal escape code here, which could hide a story").WithFix("Remove it.")
		}
	}
	return doc, nil
}

func (s *source) json() (jsondoc.Value, error) {
	top, err := jsondoc.Parse(s.text)
	if bad, ok := errors.AsType[*jsondoc.SyntaxError](err); ok {
		return top, s.errorAt(s.lineOf(bad.Offset), "this is not valid JSON: %s", bad.Cause).
			WithFix("Mend that line. JSON has no comments, and no comma before a closing bracket.")
	}
	return top, err
}

func readJSON(root, path string) (*source, jsondoc.Value, error) {
	src, err := readSource(root, path)
	if err != nil {
		return nil, jsondoc.Value{}, err
	}
	top, err := src.json()
	return src, top, err
}

func readMarkdown(root, path string) (*source, *markdown.Document, error) {
	src, err := readSource(root, path)
	if err != nil {
		return nil, nil, err
	}
	doc, err := src.markdown()
	return src, doc, err
}

// edit replaces a range of a source's text.
type edit = jsondoc.Edit

// edited returns the file's bytes after edits that do not overlap, in the
// encoding that it came in.
func (s *source) edited(edits []edit) (string, error) {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.Start, b.Start) })
	var out strings.Builder
	at := 0
	for _, e := range edits {
		out.WriteString(s.text[at:e.Start])
		out.WriteString(e.Text)
		at = e.End
	}
	out.WriteString(s.text[at:])

	if mark, isUTF8 := strings.CutSuffix(s.raw, s.text); isUTF8 {
		return mark + out.String(), nil
	}
	order := unicode.Endianness(strings.HasPrefix(s.raw, "\xff\xfe"))
	return unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(out.String())
}

// existing returns those of the paths that are files under root.
func existing(root string, paths ...string) []string {
	return slices.DeleteFunc(paths, func(path string) bool {
		info, err := os.Stat(under(root, path))
		return err != nil || info.IsDir()
	})
}
