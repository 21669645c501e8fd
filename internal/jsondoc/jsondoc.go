// Package jsondoc reads JSON that belongs to someone else. It keeps the order
// of keys and the position of every value, so that a caller can name a line in
// an error, and change one value and no other byte.
package jsondoc

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Kind is the type of a value.
type Kind int

// The kinds of value. An absent value is Null too.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// Value is a JSON value at its place in the source.
type Value struct {
	Kind       Kind
	Key        string // its name, if it is a member of an object
	Lead       int    // where its key starts, or else Start
	Start, End int
	Text       string  // a string's content, or a number or boolean as written
	Items      []Value // an array's elements, or an object's members
}

// SyntaxError says where the source stops being JSON.
type SyntaxError struct {
	Offset int
	Cause  string
}

func (e *SyntaxError) Error() string { return e.Cause }

// Parse reads one JSON value. The error, if any, is a [*SyntaxError].
func Parse(source string) (Value, error) {
	if data := []byte(source); !json.Valid(data) {
		var syntax *json.SyntaxError
		if err := json.Unmarshal(data, new(json.RawMessage)); !errors.As(err, &syntax) {
			return Value{}, &SyntaxError{Cause: fmt.Sprint(err)}
		}
		return Value{}, &SyntaxError{Offset: max(int(syntax.Offset)-1, 0), Cause: syntax.Error()}
	}
	w := walker{source: source}
	return w.value(), nil
}

// Exists reports whether the value stands in the source, if only as null.
func (v Value) Exists() bool { return v.End > 0 }

// Get returns the member with the first of the names that an object has, or
// the zero Value.
func (v Value) Get(names ...string) Value {
	for _, name := range names {
		for i := range v.Items {
			if v.Items[i].Is(name) {
				return v.Items[i]
			}
		}
	}
	return Value{}
}

// Is reports whether the value's key is name, apart from letter case and the
// separators between words: dependsOn is also depends_on and "Depends On".
func (v Value) Is(name string) bool {
	matched := 0
	for i := range len(v.Key) {
		switch c := v.Key[i]; {
		case c == '_' || c == '-' || c == ' ':
		case matched < len(name) && lower(c) == lower(name[matched]):
			matched++
		default:
			return false
		}
	}
	return matched == len(name)
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// Float returns a number, or a string that holds one.
func (v Value) Float() (float64, bool) {
	f, err := strconv.ParseFloat(strings.TrimSpace(v.Text), 64)
	return f, err == nil && f-f == 0 // neither infinite nor NaN
}

// Int returns a whole number, or 0.
func (v Value) Int() int {
	f, _ := v.Float()
	if f != float64(int32(f)) {
		return 0
	}
	return int(f)
}

// walker reads a source that is known to be valid.
type walker struct {
	source string
	at     int
	stack  []Value // the items of the containers that are open
}

func (w *walker) skip() byte {
	for strings.IndexByte(" \t\r\n,:", w.source[w.at]) >= 0 {
		w.at++
	}
	return w.source[w.at]
}

func (w *walker) value() Value {
	first := w.skip()
	v := Value{Lead: w.at, Start: w.at}
	switch first {
	case '"':
		v.Kind, v.Text = String, w.quoted()
	case '[':
		v.Kind, v.Items = Array, w.items(']')
	case '{':
		v.Kind, v.Items = Object, w.items('}')
	case 'n':
		w.at += len("null")
	case 't', 'f':
		v.Kind, v.Text = Bool, w.literal()
	default:
		v.Kind, v.Text = Number, w.literal()
	}
	v.End = w.at
	return v
}

func (w *walker) items(closer byte) []Value {
	base := len(w.stack)
	for w.at++; w.skip() != closer; {
		lead, key := w.at, ""
		if closer == '}' {
			key = w.quoted()
		}
		item := w.value()
		item.Lead, item.Key = lead, key
		w.stack = append(w.stack, item)
	}
	w.at++
	items := append([]Value(nil), w.stack[base:]...)
	w.stack = w.stack[:base]
	return items
}

func (w *walker) literal() string {
	start := w.at
	for w.at < len(w.source) && strings.IndexByte(" \t\r\n,]}", w.source[w.at]) < 0 {
		w.at++
	}
	return w.source[start:w.at]
}

func (w *walker) quoted() string {
	start, escaped := w.at, false
	for w.at++; w.source[w.at] != '"'; w.at++ {
		if w.source[w.at] == '\\' {
			escaped = true
			w.at++
		}
	}
	w.at++
	text := w.source[start+1 : w.at-1]
	if escaped {
		_ = json.Unmarshal([]byte(w.source[start:w.at]), &text) // valid, as the whole source is
	}
	return text
}
