package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/sluice/sluice/internal/fault"
)

// maxDepth bounds the nesting of keys and values, on which the TOML parser
// spends quadratic time. A valid file has three levels.
const maxDepth = 16

// document is a parsed file. It keeps the first error that its tables find, so
// that reading a value needs no error check of its own.
type document struct {
	keys  []toml.Key // in the order of the file
	lines []int      // of keys
	err   error
}

func decode(text string) (table, error) {
	lines, err := keyLines(text)
	if err != nil {
		return table{}, err
	}
	var values map[string]any
	meta, err := toml.Decode(text, &values)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return table{}, errorAt(syntax.Position.Line,
			`Correct the TOML. Text goes in quotes, and in '…' a backslash needs no escape.`, syntax.Message)
	} else if err != nil {
		return table{}, unreadable(err)
	}
	return table{doc: &document{keys: meta.Keys(), lines: lines}, values: values}, nil
}

// line returns the line of the nth place, from 0, that defines key, or 0.
func (d *document) line(key toml.Key, nth int) int {
	for i, k := range d.keys[:min(len(d.keys), len(d.lines))] {
		if slices.Equal(k, key) {
			if nth--; nth < 0 {
				return d.lines[i]
			}
		}
	}
	// A dotted key such as a.b = 1 defines a without naming it alone.
	for i, k := range d.keys[:min(len(d.keys), len(d.lines))] {
		if len(k) >= len(key) && slices.Equal(k[:len(key)], key) {
			return d.lines[i]
		}
	}
	return 0
}

// keyLines returns the line of each header and each assignment in text. The
// parser lists keys in that same order, but remembers one position for all the
// keys of a name, which is wrong for every [[check]] but the last.
func keyLines(text string) ([]int, error) {
	var lines []int
	line, depth, dots, inValue := 1, 0, 0, false
	for rest := text; rest != ""; {
		length := 1
		switch rest[0] {
		case '"', '\'':
			length = stringLength(rest)
		case '#':
			if length = strings.IndexByte(rest, '\n'); length < 0 {
				length = len(rest)
			}
		case '=':
			lines, inValue, dots = append(lines, line), true, 0
		case '[', '{':
			if depth++; depth == 1 && !inValue {
				lines = append(lines, line)
			}
		case ']', '}':
			depth--
		case '.':
			dots++
		case ',':
			dots = 0
		case '\n':
			inValue, dots = inValue && depth > 0, 0
		}
		if depth > maxDepth || dots > maxDepth {
			return nil, errorAt(line, "Look for a missing quote or bracket.", "keys or values are nested too deeply")
		}
		line += strings.Count(rest[:length], "\n")
		rest = rest[length:]
	}
	return lines, nil
}

// stringLength returns the length of the TOML string that s starts with.
func stringLength(s string) int {
	quote := s[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(s, triple) {
		quote = triple
	}
	for i := len(quote); i < len(s); i++ {
		switch {
		case s[i] == '\\' && s[0] == '"':
			i++
		case strings.HasPrefix(s[i:], quote):
			// The content of a multi-line string may end in quotes of its own.
			return len(s) - len(strings.TrimLeft(s[i:], s[:1]))
		}
	}
	return len(s)
}

func errorAt(line int, fix, problem string) error {
	return fault.Usage("%s:%d: %s", FileName, line, problem).WithFix("%s", fix)
}

// describe names a TOML value for a message.
func describe(value any) string {
	switch value := value.(type) {
	case string:
		return fmt.Sprintf("the text %.60q", value)
	case []any:
		return "a list"
	case map[string]any:
		return "a table"
	case []map[string]any:
		return "a list of tables"
	default:
		return fmt.Sprint(value)
	}
}
