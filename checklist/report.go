package checklist

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/phrase"
)

// Schema names the JSON form of a report. It is the value of [Report.AX].
const Schema = "checks/1"

// Report is the outcome of a target. A target may reword the Summary, add to
// Next, and overrule the verdict with [Report.SetVerdict].
type Report struct {
	AX         string   `json:"ax"`
	Verdict    State    `json:"verdict"`
	Summary    string   `json:"summary"` // one line, which text shows after the verdict
	DurationMS int64    `json:"durationMs"`
	Counts     Counts   `json:"counts"`
	Rows       []Row    `json:"rows"`
	Next       []string `json:"next"` // what to do now, most useful first
	ExitCode   int      `json:"exitCode"`
}

// Counts is the number of rows in each state.
type Counts struct {
	Passed  int `json:"passed"`
	Warned  int `json:"warned"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	Errored int `json:"errored"`
}

// Document is a pointer to a [Report], or to a struct that embeds one. The
// struct's other fields join the JSON. If it has the method
//
//	WriteText(w io.Writer, verbose bool)
//
// then what that writes is shown, as plain text, after the verdict line.
type Document interface{ Base() *Report }

// Base returns r. Through it, a struct that embeds a Report is a [Document].
func (r *Report) Base() *Report { return r }

// NewReport sums up rows that a target already has. The verdict is that of the
// worst: errored, then failed, then warned. A row that breaks a rule of
// [Result] becomes an errored one.
func NewReport(rows ...Row) Report {
	r := Report{AX: Schema, Rows: make([]Row, len(rows)), Next: []string{}}
	for i, row := range rows {
		row.Result = row.vetted(nil)
		r.Rows[i] = row
	}
	r.Counts = count(r.Rows)
	verdict := r.Counts.verdict()
	r.SetVerdict(verdict, r.summarize(verdict))
	return r
}

// SetVerdict replaces the verdict and the summary, and the exit code with them.
func (r *Report) SetVerdict(verdict State, summary string) {
	r.Verdict, r.Summary, r.ExitCode = verdict, summary, exitCode(verdict)
}

// IsReport reports whether data is one JSON value of the form that [Present]
// prints. Fields that a target added are allowed.
func IsReport(data []byte) bool {
	var fields map[string]json.RawMessage
	var r Report
	if json.Unmarshal(data, &fields) != nil || json.Unmarshal(data, &r) != nil {
		return false
	}
	for _, name := range []string{"ax", "verdict", "summary", "durationMs", "counts", "rows", "next", "exitCode"} {
		if value := fields[name]; value == nil || string(value) == "null" {
			return false
		}
	}
	malformed := func(row Row) bool { return row.ID == "" || !row.State.known() }
	return r.AX == Schema && r.Verdict.isVerdict() && !slices.ContainsFunc(r.Rows, malformed)
}

func exitCode(verdict State) int {
	switch {
	case verdict.OK():
		return fault.ExitPassed
	case verdict == Failed:
		return fault.ExitFailed
	default:
		return fault.ExitBroke
	}
}

func count(rows []Row) Counts {
	n := map[State]int{}
	for _, row := range rows {
		n[row.State]++
	}
	return Counts{Passed: n[Passed], Warned: n[Warned], Failed: n[Failed], Skipped: n[Skipped], Errored: n[Errored]}
}

func (c Counts) verdict() State {
	switch {
	case c.Errored > 0:
		return Errored
	case c.Failed > 0:
		return Failed
	case c.Warned > 0:
		return Warned
	default:
		return Passed
	}
}

func (r *Report) summarize(verdict State) string {
	total := fmt.Sprintf("%d checks", len(r.Rows))
	if len(r.Rows) == 1 {
		total = "1 check"
	}
	switch {
	case r.Counts.Skipped == len(r.Rows):
		return "nothing to check"
	case verdict == Passed && r.Counts.Skipped > 0:
		return fmt.Sprintf("%d of %s passed, %d not run", r.Counts.Passed, total, r.Counts.Skipped)
	case verdict == Passed:
		return total + " passed"
	}
	worst := r.rowsIn(verdict)
	summary := fmt.Sprintf("%d of %s %s: %s", len(worst), total, verdict, names(worst))
	if verdict == Errored && r.Counts.Failed > 0 {
		summary += fmt.Sprintf("; %d failed: %s", r.Counts.Failed, names(r.rowsIn(Failed)))
	}
	return summary
}

func (r *Report) rowsIn(state State) []Row {
	return slices.DeleteFunc(slices.Clone(r.Rows), func(row Row) bool { return row.State != state })
}

// names lists the first few ids of rows.
func names(rows []Row) string {
	var ids []string
	for _, row := range rows {
		ids = append(ids, row.ID)
	}
	return phrase.Abridge(ids, ", ", 5)
}
