package checklist

// State is how a check ended, or the verdict on several.
type State string

// The states of a check. A verdict is any of them but Skipped.
const (
	Passed  State = "passed"
	Warned  State = "warned"
	Failed  State = "failed"
	Skipped State = "skipped"
	Errored State = "errored" // it panicked or could not run
)

// The kinds that this package gives to results of its own making.
const (
	KindUnmetNeed   = "unmet-need"  // skipped, since a need neither passed nor warned
	KindInterrupted = "interrupted" // errored, since the context ended first
	KindPanic       = "panic"       // errored, with the stack as its detail
	KindBadResult   = "bad-result"  // errored, since the result broke a rule of [Result]
)

// Result is what a check found. One that warns or fails must have a Fix, and
// one that is skipped says why in its Detail.
type Result struct {
	State  State  `json:"state"`
	Detail string `json:"detail"` // shown as plain text; may have several lines
	Fix    Fix    `json:"fix"`
	Kind   string `json:"kind"` // a short word that groups like results
}

// Row is a check's line in a report.
type Row struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	Result
	DurationMS int64 `json:"durationMs"`
}

// OK reports whether s is Passed or Warned, the states that let what depends
// on a check go ahead.
func (s State) OK() bool { return s == Passed || s == Warned }

func (s State) known() bool { return s.isVerdict() || s == Skipped }

func (s State) isVerdict() bool { return s.OK() || s == Failed || s == Errored }

// vetted returns r, or an error in its place if it breaks a rule. justRun is
// the command that led here, where that is known.
func (r Result) vetted(justRun []string) Result {
	var flaw string
	switch {
	case !r.State.known():
		flaw = `its state "` + string(r.State) + `" is unknown`
	case r.State == Warned || r.State == Failed:
		if flaw = r.Fix.flaw(justRun); flaw != "" {
			flaw = "it " + string(r.State) + ", but " + flaw
		}
	}
	if flaw == "" {
		return r
	}
	return Result{
		State:  Errored,
		Kind:   KindBadResult,
		Detail: "the check gave a bad result: " + flaw + "\n" + r.Detail,
		Fix:    Fix{ByHand: "Correct the result where the check is declared."},
	}
}
