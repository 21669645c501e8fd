package review

import "github.com/sluice/sluice/checklist"

// Rows reports a review. The verdict is nil where the reviewer is turned off,
// and mend is the way on after an objection.
func Rows(notes Notes, verdict *Verdict, log, mend string) []checklist.Row {
	mechanical := checklist.Row{ID: "mechanical-review", Label: "no weakened test, no file outside the stories"}
	mechanical.State, mechanical.Detail = checklist.Passed, notes.String()
	// What the reviewer has seen and let pass needs no second look.
	if mechanical.Detail != "" && (verdict == nil || !verdict.Passed) {
		mechanical.State, mechanical.Fix = checklist.Warned, checklist.Fix{ByHand: "Read these changes, and see that they are meant."}
	}
	row := checklist.Row{ID: "review", Label: "the reviewer approves"}
	switch {
	case verdict == nil:
		row.Result = checklist.Result{State: checklist.Skipped, Kind: "disabled", Detail: "[review] has enabled = false"}
	case verdict.Passed:
		row.Result = checklist.Result{State: checklist.Passed, Detail: verdict.String()}
	case verdict.Decided:
		row.Result = checklist.Result{State: checklist.Failed, Detail: verdict.String(), Fix: checklist.Fix{ByHand: mend}}
	default:
		row.Result = checklist.Result{State: checklist.Failed, Kind: "no-verdict", Detail: verdict.Summary,
			Fix: checklist.Fix{ByHand: "Read the reviewer's log, " + log + ", then run the same command to ask again."}}
	}
	return []checklist.Row{mechanical, row}
}
