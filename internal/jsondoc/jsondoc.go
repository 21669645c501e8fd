// Package jsondoc reads JSON that belongs to someone else. It keeps the order
// of keys and the position of every value, so that a caller can name a line in
// an error, and change one value and no other byte.
package jsondoc

import (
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
