package ledger

import (
	"fmt"
	"slices"
	"time"
)

// Record is all that is remembered of one plan's sprint.
type Record struct {
	Version int    `json:"version"`
	Plan    string `json:"plan"` // the plan's identity, which outlasts edits to it
	Path    string `json:"path"` // of the plan, as shown to people
	Number  int    `json:"number"`
	Theme   string `json:"theme,omitempty"`
	Branch  string `json:"branch,omitempty"`
	Base    string `json:"base,omitempty"` // the branch that it merges into
	Log     string `json:"log,omitempty"`  // the file with a line for each attempt

	// Stories are in the plan's order, followed by Sluice's own fixes.
	Stories   []*Story `json:"stories"`
	Reviews   []Review `json:"reviews,omitempty"`
	Merge     string   `json:"merge,omitempty"` // the last merge commit
	BudgetUSD float64  `json:"budgetUsd,omitempty"`
	Run       Run      `json:"run"`
}

// Run is the latest invocation that worked on a record.
type Run struct {
	ID      string    `json:"id"`
	PID     int       `json:"pid"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	Stage   Stage     `json:"stage,omitempty"` // of the sprint as a whole
	// State is never stale in what [Read] and [All] return: a run whose process
	// is gone is Interrupted.
	State RunState `json:"state"`
}

// RunState says whether a run goes on, and how it ended.
type RunState string

// The states of a run.
const (
	Live        RunState = "live"
	Finished    RunState = "finished" // whatever its verdict
	Interrupted RunState = "interrupted"
)

// Review is one verdict on the whole sprint.
type Review struct {
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	Commit  string    `json:"commit"`
	Digest  string    `json:"digest"` // of the content and the criteria; the verdict holds for no other
	// Decided is false where the reviewer gave no verdict.
	Decided bool    `json:"decided"`
	Passed  bool    `json:"passed"`
	Summary string  `json:"summary"`
	Issues  []Issue `json:"issues,omitempty"`
	Receipt string  `json:"receipt,omitempty"`
	Spend   Spend   `json:"spend,omitzero"`
}

// Issue is one objection of a reviewer.
type Issue struct {
	File        string `json:"file"`
	Line        int    `json:"line"`
	Description string `json:"description"`
}

// Story returns the story with the given id, or nil.
func (r *Record) Story(id string) *Story {
	if i := slices.IndexFunc(r.Stories, func(s *Story) bool { return s.ID == id }); i >= 0 {
		return r.Stories[i]
	}
	return nil
}

// Total returns what the plan has cost, over all workers, reviews and restarts.
func (r *Record) Total() Spend {
	var total Spend
	for _, story := range r.Stories {
		total = total.Add(story.Total())
	}
	for _, review := range r.Reviews {
		total = total.Add(review.Spend)
	}
	return total
}

// Spend is what some calls of an agent consumed.
type Spend struct {
	USD          float64 `json:"usd"`      // the sum of the known costs
	Priced       int     `json:"priced"`   // calls whose cost is known
	Unpriced     int     `json:"unpriced"` // calls whose cost is not
	InputTokens  int64   `json:"inputTokens"`
	OutputTokens int64   `json:"outputTokens"`
}

// Add returns the sum of two spends.
func (s Spend) Add(t Spend) Spend {
	return Spend{
		USD:          s.USD + t.USD,
		Priced:       s.Priced + t.Priced,
		Unpriced:     s.Unpriced + t.Unpriced,
		InputTokens:  s.InputTokens + t.InputTokens,
		OutputTokens: s.OutputTokens + t.OutputTokens,
	}
}

// Cost returns the cost in dollars, or nil where no call told its own.
func (s Spend) Cost() *float64 {
	if s.Priced == 0 {
		return nil
	}
	return &s.USD
}

// String returns the cost for people: "$1.20", "$1.20+" where a part of it is
// unknown, "unknown", or "-" where no agent was called.
func (s Spend) String() string {
	switch {
	case s.Priced == 0 && s.Unpriced == 0:
		return "-"
	case s.Priced == 0:
		return "unknown"
	case s.Unpriced > 0:
		return fmt.Sprintf("$%.2f+", s.USD)
	}
	return fmt.Sprintf("$%.2f", s.USD)
}
