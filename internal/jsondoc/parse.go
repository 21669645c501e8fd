package jsondoc

import (
	"encoding/json/jsontext"
	"errors"
	"io"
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
	// The file's owner accepts what JavaScript does.
	tokens := jsontext.NewDecoder(strings.NewReader(source), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	p := parser{source: source, tokens: tokens}
	top, err := p.value()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		return Value{}, &SyntaxError{Offset: int(syntax.ByteOffset), Cause: syntax.Err.Error()}
	} else if err != nil {
		return Value{}, &SyntaxError{Offset: len(strings.TrimRight(source, space)), Cause: "it ends too soon"}
	}
	if rest := strings.TrimLeft(source[top.End:], space); rest != "" {
		return Value{}, &SyntaxError{Offset: len(source) - len(rest), Cause: "there is more after its end"}
	}
	return top, nil
}

const space = " \t\r\n"

type parser struct {
	source string
	tokens *jsontext.Decoder
	stack  []Value // the items of the containers that are open
}

func (p *parser) value() (Value, error) {
	start := len(p.source) - len(strings.TrimLeft(p.source[p.tokens.InputOffset():], space+",:"))
	v := Value{Lead: start, Start: start}
	token, err := p.tokens.ReadToken()
	switch token.Kind() {
	case jsontext.KindString:
		v.Kind, v.Text = String, token.String()
	case jsontext.KindNumber:
		v.Kind, v.Text = Number, token.String()
	case jsontext.KindTrue, jsontext.KindFalse:
		v.Kind, v.Text = Bool, token.String()
	case jsontext.KindBeginArray:
		v.Kind = Array
		v.Items, err = p.items(jsontext.KindEndArray, p.value)
	case jsontext.KindBeginObject:
		v.Kind = Object
		v.Items, err = p.items(jsontext.KindEndObject, p.member)
	}
	v.End = int(p.tokens.InputOffset())
	return v, err
}

func (p *parser) member() (Value, error) {
	key, err := p.value()
	if err != nil {
		return Value{}, err
	}
	v, err := p.value()
	v.Key, v.Lead = key.Text, key.Start
	return v, err
}

// items reads the rest of a container, and its closer.
func (p *parser) items(closer jsontext.Kind, next func() (Value, error)) ([]Value, error) {
	base := len(p.stack)
	for p.tokens.PeekKind() != closer {
		item, err := next()
		if err != nil {
			return nil, err
		}
		p.stack = append(p.stack, item)
	}
	items := slices.Clone(p.stack[base:])
	p.stack = p.stack[:base]
	_, err := p.tokens.ReadToken()
	return items, err
}
