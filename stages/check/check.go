// Package check runs the light and the full tier, and promises that a full
// pass, fresh or reused, is what running every check afresh would give.
//
// Light is a filter: it looks at what changed and can send work back, but it
// opens no gate. Full is the boundary: its pass is a receipt for exactly this
// content.
package check

import (
	"errors"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/config"
)

// ErrNoChecks is in the error of a tier that has nothing to run.
var ErrNoChecks = errors.New("there is no check to run")

// Options says what to check. The zero value checks the current work tree.
type Options struct {
	Dir    string         // any folder of the work tree
	Config *config.Config // nil to read the tree's pipeline.toml
	WBS    string         // the story that the receipt is for; "" for the branch
	LogDir string         // "" for .sluice/logs/checks
	// Swept says that Dir holds only a commit and what setup made. No pass is then
	// reused that a command may owe to what another tree had besides.
	Swept bool

	Base   string // light: compare with the merge base of HEAD and this ref
	Staged bool   // light: check the staged tree

	Force bool   // full: reuse nothing
	Shard string // full: run part I of N, as "I/N"
}

// Result is the report of a tier.
type Result struct {
	checklist.Report
	Tier        string `json:"tier"`
	InputDigest string `json:"inputDigest"`
	Receipt     string `json:"receipt"` // its path; "" where none was stored
	Reused      bool   `json:"reused"`  // no check had to run
	// Flaky lists the checks that have both passed and failed on this content.
	Flaky []string `json:"flaky,omitempty"`
	// Findings are the places that the failed checks point at.
	Findings []Finding `json:"findings,omitempty"`
	// Uncovered lists the changed files that no light check looked at.
	Uncovered []string `json:"uncovered,omitempty"`
	// Tests counts the Go tests of a light run.
	Tests *TestCount `json:"tests,omitempty"`
}

// Finding is a line of a file that a check complains of.
type Finding struct {
	Check   string `json:"check"`
	File    string `json:"file"` // from the root of the work tree, where it could be placed
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// The kinds of a row, beside those of package checklist.
const (
	KindReused        = "reused"         // passed, by an earlier run on the same inputs
	KindTimeout       = "timeout"        // failed, since its time ran out
	KindInputsChanged = "inputs-changed" // failed, since its inputs changed while it ran
	KindNoTests       = "no-tests"       // failed, since it names tests and ran none
	KindOutOfScope    = "out-of-scope"   // skipped, since nothing that it covers changed
	KindOtherShard    = "other-shard"    // skipped, since another shard runs it
	KindFailedBefore  = "failed-before"  // failed, by an earlier run on the same inputs
)

// StatusResult says whether the full tier would answer from a receipt.
type StatusResult struct {
	checklist.Report
	Reuse       bool     `json:"reuse"`
	Reason      string   `json:"reason"`  // ok, missing, failed, light-only or stale
	Changed     []string `json:"changed"` // the files, variables or tools that differ
	Receipt     string   `json:"receipt"` // its path, or ""
	InputDigest string   `json:"inputDigest"`
	// Passed is Reuse, except that it also holds where the full tier passed on
	// this content and has a check with reuse = false.
	Passed bool `json:"-"`
}
