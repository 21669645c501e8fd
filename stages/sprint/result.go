package sprint

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/phrase"
	"github.com/sluice/sluice/stages/implement"
	"github.com/sluice/sluice/stages/plan"
)

// Result is the report of every target of this package. After several sprints,
// it lists the stories of all, and otherwise speaks of the last.
type Result struct {
	checklist.Report
	Plan    string `json:"plan"`
	Branch  string `json:"branch"`
	Into    string `json:"base"`
	Merge   string `json:"merge,omitempty"`   // the merge commit
	Receipt string `json:"receipt,omitempty"` // of the full tier on the sprint's last tree
	// Run is live, finished or interrupted; "" where no sprint has started.
	Run     ledger.RunState `json:"run"`
	CostUSD *float64        `json:"costUsd"` // of stories, fixes and reviews; nil where unknown
	Stories []Story         `json:"stories"`
	Fixes   []Story         `json:"fixes,omitempty"` // for a red verification or a review

	spend  ledger.Spend
	record *ledger.Record // as [Status] reconciled it with git
}

// Story is where one story stands.
type Story struct {
	ID           string        `json:"id"`
	Title        string        `json:"title"`
	Sprint       int           `json:"sprint"`
	Status       ledger.Status `json:"status"`
	Stage        ledger.Stage  `json:"stage,omitempty"` // while it runs
	Attempts     int           `json:"attempts"`        // one under way included
	CostUSD      *float64      `json:"costUsd"`         // nil where unknown
	InputTokens  int64         `json:"inputTokens"`
	OutputTokens int64         `json:"outputTokens"`
	DurationMS   int64         `json:"durationMs"`
	Commit       string        `json:"commit,omitempty"`
	Unverified   bool          `json:"unverified,omitempty"`
	Receipt      string        `json:"receipt,omitempty"`
	Ref          string        `json:"ref,omitempty"`        // of its last attempt
	Escalation   string        `json:"escalation,omitempty"` // the log's path

	spend ledger.Spend
}

func storyOf(record *ledger.Record, s *ledger.Story) Story {
	spend := s.Total()
	story := Story{
		ID: s.ID, Title: s.Title, Sprint: record.Number, Status: s.Status, Attempts: s.Charged(), Escalation: s.Escalation,
		CostUSD: spend.Cost(), InputTokens: spend.InputTokens, OutputTokens: spend.OutputTokens, spend: spend,
	}
	if s.Status == ledger.Done {
		story.Commit, story.Unverified = s.Commit, s.Unverified
	}
	for _, a := range s.Current() {
		ended := a.Ended
		if a.Outcome == "" && s.Status == ledger.Running {
			story.Attempts, story.Stage, ended = story.Attempts+1, a.Stage, time.Now()
		}
		story.DurationMS += max(ended.Sub(a.Started).Milliseconds(), 0)
		story.Receipt, story.Ref = a.Receipt, a.Ref
	}
	if s.Status == ledger.Running && s.Analysing {
		story.Stage = ledger.StageAnalyse
	}
	return story
}

// describe adds a record's stories to the result, and returns a row for each
// that has come to an end.
func (res *Result) describe(ctx context.Context, record *ledger.Record, p *plan.Plan, done plan.Done) (rows []checklist.Row) {
	res.Plan, res.Branch, res.Into, res.Run = record.Path, record.Branch, record.Base, record.Run.State
	res.spend = res.spend.Add(record.Total())
	res.CostUSD = res.spend.Cost()
	records := byID(record)
	for _, s := range record.Stories {
		story := storyOf(record, s)
		if s.Fix {
			res.Fixes = append(res.Fixes, story)
		}
		if s.Fix || s.Dropped {
			continue
		}
		res.Stories = append(res.Stories, story)
		row := checklist.Row{ID: s.ID, Label: s.Title, DurationMS: story.DurationMS}
		row.State, row.Kind, row.Detail = checklist.Skipped, string(s.Status), string(s.Status)
		switch {
		case s.Status == ledger.Pending || s.Status == ledger.Running:
			continue
		case story.Unverified:
			row.State, row.Kind, row.Detail = checklist.Warned, "unverified", "done, but unverified: it has no verification command, and review is off"
			row.Fix.ByHand = "Check its criteria yourself."
		case s.Status == ledger.Done:
			row.State = checklist.Passed
		case s.Status == ledger.Blocked:
			row.Detail = "blocked by " + strings.Join(blockers(p, p.Story(s.ID), records, done), ", ")
		case s.Status == ledger.Escalated:
			row.State, row.Detail = checklist.Failed, fmt.Sprintf("escalated after %s: %s\nlog: %s", phrase.Count(story.Attempts, "attempt"), lastError(s), s.Escalation)
			row.Fix.ByHand = "Read the log. Retry with `" + checklist.Command(ctx, "implement:story", s.ID) + "`, or add -from=REF to hand in your own fix."
		}
		rows = append(rows, row)
	}
	return rows
}

func lastError(s *ledger.Story) string {
	for _, a := range slices.Backward(s.Current()) {
		if a.Outcome == ledger.Failed {
			return implement.Headline(a.Error)
		}
	}
	return ""
}

// add takes in what came of one sprint.
func (res *Result) add(ctx context.Context, r *run) {
	var rows []checklist.Row
	r.book.View(func(record *ledger.Record) { rows = res.describe(ctx, record, r.plan, r.done) })
	r.noteFlaky()
	if blocked := res.inStatus(ledger.Blocked); len(blocked) > 0 && len(res.inStatus(ledger.Escalated)) == 0 && r.stories != nil {
		r.fail("dependencies", "every story can start", "waiting for stories that this sprint does not have: "+strings.Join(blocked, ", "),
			"Finish those first, or correct the dependencies; plan:ready names them.")
	}
	res.Merge, res.Receipt = r.merged, r.receipt
	res.Report = checklist.NewReport(slices.Concat(res.Rows, rows, r.rows)...)
	res.Summary = res.tally()
	switch failed := slices.IndexFunc(r.rows, func(row checklist.Row) bool { return !row.State.OK() && row.State != checklist.Skipped }); {
	case r.summary != "":
		res.Summary = r.summary + "; " + res.Summary
	case r.merged != "":
		res.Summary += "; merged into " + r.base
	case failed >= 0:
		res.Summary += "; not merged: " + r.rows[failed].ID
	case r.approved && r.head().ID != r.from:
		res.Summary += "; reviewed, on " + r.branch
	}
}

func (r *run) noteFlaky() {
	if r.stories != nil && len(r.stories.Flaky()) > 0 {
		r.warn("flaky", "the checks agree with themselves", "flaky, having both passed and failed on the same content: "+strings.Join(r.stories.Flaky(), ", "),
			"Mend the flaky test, or list its transient error under retry_on.")
	}
}

func (res *Result) inStatus(status ledger.Status) (ids []string) {
	for _, story := range res.Stories {
		if story.Status == status {
			ids = append(ids, story.ID)
		}
	}
	return ids
}

// tally reads as "2 of 4 stories done, 1 escalated, 1 blocked".
func (res *Result) tally() string {
	parts := []string{fmt.Sprintf("%d of %s done", len(res.inStatus(ledger.Done)), phrase.Count(len(res.Stories), "story"))}
	for _, status := range []ledger.Status{ledger.Running, ledger.Escalated, ledger.Blocked} {
		if n := len(res.inStatus(status)); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, status))
		}
	}
	return strings.Join(parts, ", ")
}

// WriteText prints the table of stories, and where the evidence is.
func (res *Result) WriteText(w io.Writer, _ bool) {
	if len(res.Stories) == 0 {
		return
	}
	lines := table(slices.Concat(res.Stories, res.Fixes))
	width, _ := window(os.Stdout)
	for i, line := range lines {
		lines[i] = clip(line, width)
	}
	for _, fact := range [][2]string{{"cost", strings.Trim(res.spend.String(), "-")}, {"merge", res.Merge}, {"receipt", res.Receipt}} {
		if fact[1] != "" {
			lines = append(lines, fact[0]+": "+fact[1])
		}
	}
	for _, fix := range res.Fixes {
		if fix.Escalation != "" {
			lines = append(lines, fix.ID+": "+fix.Escalation)
		}
	}
	fmt.Fprintln(w, strings.Join(lines, "\n"))
}
