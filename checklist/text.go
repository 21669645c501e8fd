package checklist

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
)

// text lays a report out for people. Everything that came from a target goes
// through [plain] on its way.
type text struct {
	buf                    *bytes.Buffer
	marks, colour, verbose bool
}

func newText(buf *bytes.Buffer, destination io.Writer, verbose bool) text {
	_, onTerminal := terminal(destination)
	return text{buf: buf, marks: onTerminal, colour: onTerminal && os.Getenv("NO_COLOR") == "", verbose: verbose}
}

// look is how a state is shown. The style is an SGR parameter.
type look struct{ verdict, word, mark, style string }

const (
	bold = "1"
	dim  = "2"
)

func lookOf(state State) look {
	switch state {
	case Passed:
		return look{"PASS", "passed", "✓", "32"}
	case Warned:
		return look{"WARN", "warned", "!", "33"}
	case Failed:
		return look{"FAIL", "failed", "✗", "31"}
	case Skipped:
		return look{"", "not run", "-", dim}
	default:
		return look{"ERROR", "errored", "‼", "35"}
	}
}

func (t text) report(doc Document) {
	r := doc.Base()
	t.verdict(r)
	t.body(doc, r.Rows)
}

// stopped shows a report whose last row is the error that ended the target.
// That error leads, and the rest follows only if the target got anywhere.
func (t text) stopped(doc Document) {
	r := doc.Base()
	rows, last := r.Rows[:len(r.Rows)-1], r.Rows[len(r.Rows)-1]
	t.verdict(r)
	_, rest, _ := strings.Cut(last.Detail, "\n")
	t.indented(rest)
	t.fix(last.Fix)
	t.body(doc, rows)
}

func (t text) verdict(r *Report) {
	l := lookOf(r.Verdict)
	fmt.Fprintf(t.buf, "%s %s\n", t.paint(bold+";"+l.style, l.verdict), oneLine(r.Summary))
}

func (t text) body(doc Document, rows []Row) {
	if own, ok := doc.(interface{ WriteText(io.Writer, bool) }); ok {
		var written strings.Builder
		own.WriteText(&written, t.verbose)
		if s := strings.TrimRight(plain(written.String()), "\n"); s != "" {
			t.buf.WriteString(s + "\n")
		}
	}
	shown := Report{Rows: rows}
	for _, state := range []State{Errored, Failed, Warned} {
		for _, row := range shown.rowsIn(state) {
			t.buf.WriteByte('\n')
			t.row(row)
		}
	}
	t.skipped(shown.rowsIn(Skipped))
	if passes := shown.rowsIn(Passed); t.verbose && len(passes) > 0 {
		t.buf.WriteByte('\n')
		for _, row := range passes {
			t.row(row)
		}
	}
	if next := doc.Base().Next; len(next) > 0 {
		t.buf.WriteString("\n" + t.paint(bold, "Next:") + "\n")
		for _, step := range next {
			t.indented(step)
		}
	}
}

func (t text) row(row Row) {
	line := t.mark(row.State) + " " + t.paint(bold, oneLine(row.ID))
	if row.Label != "" && row.Label != row.ID {
		line += ": " + oneLine(row.Label)
	}
	if row.DurationMS >= 100 {
		took := (time.Duration(row.DurationMS) * time.Millisecond).Round(100 * time.Millisecond)
		line += t.paint(dim, " ("+took.String()+")")
	}
	t.buf.WriteString(line + "\n")
	t.indented(row.Detail)
	t.fix(row.Fix)
}

// skipped shows what was not run, kind by kind. Rows of a kind that give the
// same reason share a line.
func (t text) skipped(rows []Row) {
	var kinds []string
	reasons := map[string][]Result{}
	ids := map[Result][]string{}
	for _, row := range rows {
		if !slices.Contains(kinds, row.Kind) {
			kinds = append(kinds, row.Kind)
		}
		if ids[row.Result] == nil {
			reasons[row.Kind] = append(reasons[row.Kind], row.Result)
		}
		ids[row.Result] = append(ids[row.Result], row.ID)
	}
	for _, kind := range kinds {
		heading := lookOf(Skipped).word
		if t.marks {
			heading = t.mark(Skipped) + " " + heading
		}
		if kind != "" {
			heading += " (" + oneLine(kind) + ")"
		}
		t.buf.WriteString("\n" + heading + "\n")
		for _, reason := range reasons[kind] {
			t.indented(strings.TrimSuffix(strings.Join(ids[reason], ", ")+": "+reason.Detail, ": "))
			t.fix(reason.Fix)
		}
	}
}

func (t text) fix(f Fix) {
	const hanging = "\n         " // lines up under the text after "fix: "
	line := func(label, value string) {
		if value != "" {
			fmt.Fprintf(t.buf, "    %s %s\n", t.paint(bold, label), strings.ReplaceAll(plain(value), "\n", hanging))
		}
	}
	line("fix:", f.Command)
	line("why:", f.Why)
	line("fix:", f.ByHand)
}

func (t text) indented(s string) {
	for line := range strings.Lines(strings.Trim(plain(s), "\n")) {
		t.buf.WriteString(strings.TrimRight("    "+line, " \n") + "\n")
	}
}

func (t text) mark(state State) string {
	l := lookOf(state)
	if t.marks {
		return t.paint(l.style, l.mark)
	}
	return l.word
}

func (t text) paint(style, s string) string {
	if !t.colour {
		return s
	}
	return "\x1b[" + style + "m" + s + "\x1b[0m"
}

func oneLine(s string) string {
	return strings.ReplaceAll(strings.TrimSpace(plain(s)), "\n", " ")
}
