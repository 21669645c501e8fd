package markdown

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func outline(blocks Blocks) []string {
	var lines []string
	for _, b := range blocks {
		kind := [...]string{Prose: "p", Heading: fmt.Sprint("h", b.Level), Item: "-", Fence: "`" + b.Language}[b.Kind]
		if b.Box != 0 {
			kind = map[bool]string{false: "[ ]", true: "[x]"}[b.Ticked]
		}
		lines = append(lines, fmt.Sprintf("%d %s %s", b.Line, kind, b.Text))
	}
	return lines
}

func TestParse(t *testing.T) {
	for name, tt := range map[string]struct {
		source string
		want   []string
	}{
		"headings":        {"# a #\n##b\n#12\n    # c\n", []string{"1 h1 a", "2 h2 b", "3 p #12", "4 p # c"}},
		"underlined":      {"a\n===\n\nb\n---\n\n**c**: d\n---\n", []string{"1 h1 a", "4 h2 b", "7 p **c**: d"}},
		"wrapped item":    {"1. a\n   b\nc\n**d**: e\n", []string{"1 - a b c", "4 p **d**: e"}},
		"boxes":           {"- [ ] a\n* [X] b\n-[] c\n[\u00a0] d\n- [x](link)\n- []byte\n", []string{"1 [ ] a", "2 [x] b", "3 [ ] c", "4 [ ] d", "5 - [x](link)", "6 - []byte"}},
		"line ends":       {"a\r\nb\rc", []string{"1 p a", "2 p b", "3 p c"}},
		"fence in a list": {"- a\n  ```Bash\n  ## b\n    c\n  ```\n", []string{"1 - a", "2 `bash ## b\n  c"}},
		"longer fence":    {"````\n```\n````\n", []string{"1 ` ```"}},
		"quoted markdown": {"```md\n```sh\nx\n```\n```\nafter\n", []string{"1 `md ```sh\nx\n```", "6 p after"}},
		"comment":         {"<!--\n## a\n-->\nb\n", []string{"4 p b"}},
		"front matter":    {"---\nkey: 1\n---\na\n", []string{"4 p a"}},
		"leading rule":    {"---\n# a\n---\n", []string{"2 h1 a"}},
	} {
		t.Run(name, func(t *testing.T) {
			doc, err := Parse(tt.source)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(tt.want, outline(doc.Blocks)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWhatWouldSwallowTheRestIsAnError(t *testing.T) {
	for _, source := range []string{"a\n```sh\nb\n", "a\n<!-- b\n", "a\n```sh\nb\n## c\n```sh\nd\n```\n"} {
		var bad *Error
		if _, err := Parse(source); !errors.As(err, &bad) || bad.Line != 2 {
			t.Errorf("Parse(%q) = %v, want an error on line 2", source, err)
		}
	}
}

func TestField(t *testing.T) {
	for _, line := range []string{"**Depends on**: A", "**Depends On:** A", "depends_on:A", "__DEPENDS  ON__ : A"} {
		if label, value := Field(line); label != "depends on" || value != "A" {
			t.Errorf("Field(%q) = %q, %q", line, label, value)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("---\na: b\n---\n# T\r\n- [x] a\n  b\n```sh\nc\n```\n<!-- d -->\ne\n===\n")
	f.Fuzz(func(t *testing.T, source string) {
		doc, err := Parse(source)
		if err != nil {
			return
		}
		last := -1
		for i, b := range doc.Blocks {
			if b.Start <= last {
				t.Fatalf("block %d starts at %d, after one at %d", i, b.Start, last)
			}
			last = b.Start
			if b.Box != 0 && (source[b.Box-1] != '[' || source[b.BoxEnd] != ']') {
				t.Fatalf("block %d has its box at %q", i, source[b.Box-1:b.BoxEnd+1])
			}
			if text := doc.Unticked(doc.Section(i)); strings.Contains(text, "\r") {
				t.Fatalf("the text of block %d is %q", i, text)
			}
		}
	})
}
