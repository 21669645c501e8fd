package jsondoc

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// SyntaxError says where the source stops being JSON.
type SyntaxError struct {
	Offset int
	Cause  string
}

func (e *SyntaxError) Error() string { return e.Cause }

// Parse reads one JSON value. The error, if any, is a [*SyntaxError].
func Parse(source string) (Value, error) {
	err := json.Unmarshal([]byte(source), new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return Value{}, &SyntaxError{Offset: max(int(syntax.Offset)-1, 0), Cause: syntax.Error()}
	}
	p := parser{source: source, tokens: json.NewDecoder(strings.NewReader(source))}
	p.tokens.UseNumber()
	return p.value(), nil
}

const space = " \t\r\n"

// parser reads a source that is known to be valid.
type parser struct {
	source string
	tokens *json.Decoder
	stack  []Value // the items of the containers that are open
}

func (p *parser) offset() int { return int(p.tokens.InputOffset()) }

func (p *parser) value() Value {
	start := len(p.source) - len(strings.TrimLeft(p.source[p.offset():], space+",:"))
	v := Value{Lead: start, Start: start}
	token, _ := p.tokens.Token()
	switch token := token.(type) {
	case string:
		v.Kind, v.Text = String, token
	case json.Number:
		v.Kind, v.Text = Number, token.String()
	case bool:
		v.Kind, v.Text = Bool, p.source[start:p.offset()]
	case json.Delim:
		if token == '[' {
			v.Kind, v.Items = Array, p.items(p.value)
		} else {
			v.Kind, v.Items = Object, p.items(p.member)
		}
	}
	v.End = p.offset()
	return v
}

func (p *parser) member() Value {
	key := p.value()
	v := p.value()
	v.Key, v.Lead = key.Text, key.Start
	return v
}

// items reads the rest of a container, and its closer.
func (p *parser) items(next func() Value) []Value {
	base := len(p.stack)
	for p.tokens.More() {
		item := next()
		p.stack = append(p.stack, item)
	}
	_, _ = p.tokens.Token()
	items := slices.Clone(p.stack[base:])
	p.stack = p.stack[:base]
	return items
}
