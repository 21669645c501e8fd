package proc

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// escapes matches CSI sequences, string sequences such as OSC, and the short ones.
var escapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])`)
})

// Plain returns s as valid UTF-8 with no terminal escapes, and no control
// characters but newline and tab.
func Plain(s string) string {
	if strings.Contains(s, "\x1b") {
		s = escapes().ReplaceAllString(s, "")
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, s)
}

// MaxLine is where [Lines] cuts a line off.
const MaxLine = 4 << 20

// Lines returns a writer that calls each with every line, less its newline and
// cut at [MaxLine]. The slice is valid only during the call. Close hands over
// a last line that has no newline.
func Lines(each func(line []byte)) io.WriteCloser { return &lineWriter{each: each} }

type lineWriter struct {
	each func([]byte)
	line []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		part, complete := bytes.CutSuffix(part, []byte("\n"))
		w.line = append(w.line, part[:min(len(part), MaxLine-len(w.line))]...)
		if complete {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	w.each(w.line)
	w.line = w.line[:0]
}

func (w *lineWriter) Close() error {
	if len(w.line) > 0 {
		w.flush()
	}
	return nil
}

// Tail is a writer that keeps the last Max bytes.
type Tail struct {
	Max int
	buf []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.buf = append(t.buf, p[max(0, len(p)-t.Max):]...)
	if len(t.buf) > 2*t.Max {
		t.buf = append(t.buf[:0], t.kept()...)
	}
	return len(p), nil
}

func (t *Tail) kept() []byte { return t.buf[max(0, len(t.buf)-t.Max):] }

func (t *Tail) String() string { return string(t.kept()) }
