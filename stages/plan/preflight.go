package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/phrase"
	"github.com/sluice/sluice/stages/check"
)

// PreflightOptions say what to look at. All but Options are for a sprint that is
// about to start.
type PreflightOptions struct {
	Options // Dir is in the user's tree, which gets build-check.md

	Sprint *Plan  // nil to load the current one
	Done   Done   // nil to ask git
	Tree   string // where the checks run and the files are looked for; "" for the user's tree

	AllowRed bool    // a failed check only warns
	Resumed  bool    // a story left failed only warns, and a review may be owed
	SpentUSD float64 // counts where it is more than the plan's records show
}

// Status is preflight's verdict, in the words of build-check.md.
type Status string

// The verdicts of preflight.
const (
	StatusReady          Status = "ready"
	StatusNeedsAttention Status = "needs-attention" // there are warnings
	StatusBroken         Status = "broken"          // there is a blocker
)

// PreflightResult has a row for each of the nine checks.
type PreflightResult struct {
	checklist.Report
	Status   Status    `json:"status"`
	Build    string    `json:"build"` // the plan's name
	Branch   string    `json:"branch"`
	Findings []Finding `json:"findings"`
	File     string    `json:"file"` // build-check.md

	// Baseline is the full tier's result, or nil where that could not start.
	Baseline *check.Result `json:"-"`
}

// inspection is what the nine checks share. One check writes baseline and
// another branch, and nothing reads either until all have ended.
type inspection struct {
	PreflightOptions
	repo *git.Repo
	progress
	loadErr error

	baseline    *check.Result
	baselineRan chan struct{} // closed when it has
	branch      string
}

// outcome is what one check saw.
type outcome struct {
	checked  string // a line for "What was checked"
	findings []Finding
}

func (o *outcome) add(f Finding) { o.findings = append(o.findings, f) }

// step is one of the nine checks.
type step struct {
	id, label string
	needsPlan bool
	run       func(*inspection, context.Context) outcome
}

func steps() []step {
	return []step{
		{checkPlan, "the plan and its state are sound", false, (*inspection).checkPlan},
		{checkBaseline, "the full tier is green", false, (*inspection).checkBaseline},
		{checkVerification, "each story can be verified", true, (*inspection).checkVerification},
		{checkGit, "git is at rest", false, (*inspection).checkGit},
		{checkTools, "dependencies, programs and the agent are there", false, (*inspection).checkTools},
		{checkDocuments, "spec, constraints and taste agree", true, (*inspection).checkDocuments},
		{checkFiles, "the files are as the plan expects", true, (*inspection).checkFiles},
		{checkEarlier, "no story is left failed", true, (*inspection).checkEarlier},
		{checkBudget, "there is budget left", true, (*inspection).checkBudget},
	}
}

// Preflight asks whether a sprint would hang or waste money. It repairs nothing,
// and writes its findings to build-check.md. A plan that cannot be read is a
// finding, not an error; the verdict is failed where there is any blocker.
func Preflight(ctx context.Context, o PreflightOptions) (*PreflightResult, error) {
	started := time.Now()
	repo, cfg, err := o.open(ctx)
	if err != nil {
		return nil, err
	}
	in := &inspection{PreflightOptions: o, repo: repo, baselineRan: make(chan struct{})}
	in.Config, in.Tree = cfg, cmp.Or(o.Tree, repo.Root)
	place, err := in.loadPlan(ctx, cfg)
	if err != nil {
		return nil, err
	}

	all := steps()
	outcomes := make([]outcome, len(all))
	checks := make([]checklist.Check, len(all))
	for i, s := range all {
		checks[i] = checklist.Check{ID: s.id, Label: s.label, Run: func(context.Context) checklist.Result {
			if s.id == checkBaseline {
				defer close(in.baselineRan)
			}
			if s.id != checkPlan && (place == "" || s.needsPlan && in.Sprint == nil) {
				return checklist.Result{State: checklist.Skipped, Kind: "no-plan", Detail: "there is no plan to judge"}
			}
			outcomes[i] = s.run(in, ctx)
			return outcomes[i].result()
		}}
	}
	list, err := checklist.Declare(checks...)
	if err != nil {
		return nil, err
	}
	result := &PreflightResult{Report: list.Run(checklist.Quiet(ctx))}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result.Baseline, result.Branch = in.baseline, in.branch
	result.DurationMS = time.Since(started).Milliseconds()
	return result, in.conclude(ctx, result, place, outcomes)
}

// loadPlan returns where the plan is, or "" if there is none.
func (in *inspection) loadPlan(ctx context.Context, cfg *config.Config) (place string, err error) {
	if in.Sprint == nil {
		if place, in.loadErr = in.locate(in.repo.Root, cfg); in.loadErr == nil {
			in.Sprint, _, in.loadErr = in.current(ctx, in.repo, cfg)
		}
		switch fault.Code(in.loadErr) {
		case fault.ExitUsage: // the first check reports it
			return place, nil
		case fault.ExitBroke:
			return "", in.loadErr
		}
	}
	if in.Done == nil {
		in.progress, err = progressOf(ctx, in.repo, in.Sprint)
	} else {
		in.done, in.merged = in.Done, in.Done
		in.record, in.recordErr = ledger.Read(in.repo, in.Sprint.Identity)
	}
	return in.Sprint.Path, err
}

// openStories returns the stories that a sprint would work on; none without a plan.
func (in *inspection) openStories() []*Story {
	if in.Sprint == nil {
		return nil
	}
	return in.Sprint.Open(in.done)
}

// fromReader returns what was noted for a check when the plan was read.
func (in *inspection) fromReader(check string) []Finding {
	return slices.DeleteFunc(slices.Clone(in.Sprint.findings), func(f Finding) bool { return f.Check != check })
}

// result words an outcome as a row.
func (o outcome) result() checklist.Result {
	result := checklist.Result{State: checklist.Passed, Detail: o.checked}
	var lines, fixes []string
	for _, f := range o.findings {
		if f.Severity == Recommendation {
			continue
		}
		if result.State != checklist.Failed {
			result.State, result.Kind = checklist.Warned, string(f.Severity)
		}
		if f.Severity == Blocker {
			result.State = checklist.Failed
		}
		lines = append(lines, f.Title)
		for _, line := range f.bounded().Evidence {
			lines = append(lines, "  "+line)
		}
		if !slices.Contains(fixes, f.Fix) {
			fixes = append(fixes, f.Fix)
		}
	}
	if len(lines) > 0 {
		result.Detail, result.Fix = strings.Join(lines, "\n"), checklist.Fix{ByHand: strings.Join(fixes, "\n")}
	}
	return result
}

// conclude numbers the findings, gives the verdict and writes build-check.md.
func (in *inspection) conclude(ctx context.Context, r *PreflightResult, place string, outcomes []outcome) error {
	r.Findings, r.Build = []Finding{}, place
	if in.Sprint != nil {
		r.Build = in.Sprint.Name
	}
	var counts []string
	for _, severity := range []Severity{Blocker, Warning, Recommendation} {
		n := 0
		for i, o := range outcomes {
			for _, f := range o.findings {
				if f.Severity == severity {
					n++
					f.ID, f.Check = fmt.Sprintf("%s%d", strings.ToUpper(string(severity[:1])), n), r.Rows[i].ID
					r.Findings = append(r.Findings, f.bounded())
				}
			}
		}
		counts = append(counts, phrase.Count(n, string(severity)))
	}
	switch r.Verdict {
	case checklist.Passed:
		r.Status = StatusReady
	case checklist.Warned:
		r.Status = StatusNeedsAttention
	default:
		r.Status = StatusBroken
	}
	tally := fmt.Sprintf("%s: %s", r.Status, strings.Join(counts, ", "))
	if err := in.writeBuildCheck(r, place, tally, outcomes); err != nil {
		return err
	}
	r.Summary = tally + "; see " + r.File
	if r.Status != StatusBroken && len(in.openStories()) > 0 {
		r.Next = append(r.Next, in.command(ctx, "build:sprint"))
	}
	return nil
}
