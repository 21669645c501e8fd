package jsondoc

import (
	"encoding/json"
	"errors"
	"testing"
)

func apply(source string, e Edit) string { return source[:e.Start] + e.Text + source[e.End:] }

func parse(t *testing.T, source string) Value {
	t.Helper()
	v, err := Parse(source)
	if err != nil {
		t.Fatalf("Parse(%q): %v", source, err)
	}
	return v
}

func TestGetIgnoresCaseAndSeparators(t *testing.T) {
	v := parse(t, `{"depends": 1, "Depends_On": "a\u00e9\"", "n": "7"}`)
	if got := v.Get("absent", "dependsOn").Text; got != `aé"` {
		t.Errorf("dependsOn is %q", got)
	}
	if v.Get("n").Int() != 7 || v.Get("dependsOnIt").Exists() {
		t.Errorf("n is %d, and dependsOnIt is %+v", v.Get("n").Int(), v.Get("dependsOnIt"))
	}
}

func TestAppendKeepsTheLayout(t *testing.T) {
	for source, want := range map[string]string{
		"[]":                "[9]",
		"[1, 2]":            "[1, 2, 9]",
		"[\r\n\t1\r\n]\r\n": "[\r\n\t1,\r\n\t9\r\n]\r\n",
	} {
		if got := apply(source, parse(t, source).Append(source, "9")); got != want {
			t.Errorf("appending to %q gives %q, want %q", source, got, want)
		}
	}
}

func TestSyntaxErrorHasItsOffset(t *testing.T) {
	for source, want := range map[string]int{
		"":                  0,
		"[1,\n]":            4,
		"[1\n2]":            3,
		"{\"a\": [1,\n2\n":  11,
		"{\n// note\n}":     2,
		"{\"a\": 1,\n2: 3}": 9,
		"{}\n{}":            3,
	} {
		_, err := Parse(source)
		if bad, ok := errors.AsType[*SyntaxError](err); !ok || bad.Offset != want {
			t.Errorf("Parse(%q) gives %#v, want an error at offset %d", source, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"a": [1, -2e3, true, null, {"b\n": "c\\"}], "d": {}, "e": [ ]}`)
	f.Fuzz(func(t *testing.T, source string) {
		top, err := Parse(source)
		if (err == nil) != json.Valid([]byte(source)) {
			t.Fatalf("Parse and encoding/json disagree: %v", err)
		}
		if err == nil {
			checkValue(t, source, top)
		}
	})
}

func checkValue(t *testing.T, source string, v Value) {
	t.Helper()
	if !json.Valid([]byte(source[v.Start:v.End])) {
		t.Fatalf("a value spans %q", source[v.Start:v.End])
	}
	if v.Kind == Array {
		longer := apply(source, v.Append(source, "0"))
		list := parse(t, longer[v.Start:v.End+len(longer)-len(source)])
		if back := apply(longer[v.Start:], list.Remove(len(v.Items))); back != source[v.Start:] {
			t.Fatalf("Remove after Append gives %q", back)
		}
	}
	for i, item := range v.Items {
		parse(t, apply(source, v.Remove(i)))
		checkValue(t, source, item)
	}
}
