package review

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/agent"
	"github.com/sluice/sluice/internal/atomicfile"
	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/workspace"
	"github.com/sluice/sluice/stages/check"
	"github.com/sluice/sluice/stages/plan"
)

// Options say what [Changes] reviews.
type Options struct {
	Dir string // any folder of the work tree; "" for the current one
	// Base is where the change starts, by its merge base with HEAD; "" for the
	// default branch.
	Base string
	Plan string // whose done stories give the criteria; "" for the one that is found, if any
}

// Result is the report of [Changes].
type Result struct {
	checklist.Report
	Notes
	From    string   `json:"base"`
	Digest  string   `json:"digest"`
	Receipt string   `json:"receipt"`
	Review  *Verdict `json:"review"`  // nil where no reviewer was asked
	CostUSD *float64 `json:"costUsd"` // nil where unknown
}

// Changes reviews the work tree, untracked files included, against a base. It
// refuses content that has no full receipt. The reviewer reads a copy.
func Changes(ctx context.Context, o Options) (*Result, error) {
	repo, err := git.Open(ctx, o.Dir)
	if err != nil {
		return nil, err
	}
	cfg, err := config.Load(repo.Root)
	if err != nil {
		return nil, err
	}
	subject, err := o.subject(ctx, repo, cfg)
	if err != nil {
		return nil, err
	}
	status, err := check.Status(ctx, check.Options{Dir: repo.Root, Config: cfg})
	if err != nil {
		return nil, err
	}
	result := &Result{From: subject.Base, Digest: subject.Digest(), Receipt: status.Receipt}
	receipt := checklist.Row{ID: "receipt", Label: "the full tier has passed on this content", State: checklist.Passed}
	if result.Notes, err = Mechanical(ctx, repo, subject); err != nil {
		return nil, err
	}
	switch {
	case !status.Passed:
		receipt.State, receipt.Detail = checklist.Failed, strings.Join(append([]string{"no reusable full receipt: " + status.Reason}, status.Changed...), "\n")
		receipt.Fix = checklist.Fix{Command: checklist.Command(ctx, "check:full"), Why: "a review needs its receipt"}
		result.Report = checklist.NewReport(receipt)
		return result, nil
	case len(result.changes) == 0:
		receipt.State, receipt.Detail = checklist.Warned, "nothing differs from the base, so nothing was reviewed"
		receipt.Fix = checklist.Fix{ByHand: "Say with -base=REF where the change starts."}
		result.Report = checklist.NewReport(receipt)
		return result, nil
	}
	logs, err := repo.ReportDir("logs")
	if err != nil {
		return nil, err
	}
	log := filepath.Join(logs, "review.log")
	if cfg.Review.Enabled {
		if err := result.ask(ctx, repo, cfg.Review.Agent, subject, log); err != nil {
			return nil, err
		}
	}
	result.Report = checklist.NewReport(append([]checklist.Row{receipt},
		Rows(result.Notes, result.Review, log, "Mend these, run "+checklist.Command(ctx, "check:full")+", and ask for the review again.")...)...)
	return result, nil
}

func (o Options) subject(ctx context.Context, repo *git.Repo, cfg *config.Config) (s Subject, err error) {
	if s.Base, err = o.start(ctx, repo); err != nil {
		return s, err
	}
	if s.Tree, err = repo.WorkingTree(ctx); err != nil {
		return s, err
	}
	s.Context = cfg.Sprint.Context
	if o.Plan == "" && cfg.Plan == "" && len(plan.Find(repo.Root)) != 1 {
		return s, nil
	}
	plans, err := plan.Load(ctx, plan.Options{Dir: o.Dir, Plan: o.Plan, Config: cfg})
	for _, p := range plans {
		stories, err := Finished(ctx, repo, p, s.Base, "HEAD")
		if err != nil {
			return s, err
		}
		if len(stories) > 0 {
			s.Stories, s.Goal, s.MarkFile = append(s.Stories, stories...), p.Goal, p.MarkFile
			s.Context = slices.Concat(p.Context, cfg.Sprint.Context)
		}
	}
	return s, err
}

// Finished returns the stories whose commits lie between base and tip.
func Finished(ctx context.Context, repo *git.Repo, p *plan.Plan, base, tip string) ([]*plan.Story, error) {
	before, err := p.Done(ctx, repo, base)
	if err != nil {
		return nil, err
	}
	after, err := p.Done(ctx, repo, tip)
	return slices.DeleteFunc(slices.Clone(p.Stories), func(s *plan.Story) bool { return after[s.ID] == "" || after[s.ID] == before[s.ID] }), err
}

func (o Options) start(ctx context.Context, repo *git.Repo) (string, error) {
	candidates := []string{"refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master", "HEAD"}
	if o.Base != "" {
		candidates = []string{o.Base}
	}
	for _, ref := range candidates {
		commit, err := repo.Resolve(ctx, ref)
		if err == nil && commit != "" {
			commit, err = repo.MergeBase(ctx, commit, "HEAD")
		}
		if err != nil || commit != "" {
			return commit, err
		}
	}
	return "", fault.Usage("there is no commit to compare with: %s shares no history with HEAD", candidates[len(candidates)-1]).
		WithFix("Give -base a branch or a commit that this one comes from; a new repository needs a first commit.")
}

// approval is the last one given in a work tree.
type approval struct {
	Version int     `json:"version"`
	Digest  string  `json:"digest"`
	Verdict Verdict `json:"verdict"`
}

const approvalVersion = 1

func (r *Result) ask(ctx context.Context, repo *git.Repo, cfg config.Agent, subject Subject, log string) error {
	var last approval
	file := repo.LocalDir("approval.json")
	if data, _ := os.ReadFile(file); json.Unmarshal(data, &last) == nil && last.Version == approvalVersion && last.Digest == r.Digest {
		r.Review = &last.Verdict
		return nil
	}
	reviewer, err := agent.New(cfg)
	if err != nil {
		return err
	}
	var usage agent.Usage
	ask := func(ctx context.Context, req agent.Request) (agent.Result, error) {
		req.Attempt, req.Log = 1, log
		req.Progress = func(event agent.Event) {
			if event.Kind == agent.Waiting || event.Kind == agent.Warning {
				checklist.Progress(ctx, "%s", event.Text)
			}
		}
		result, err := reviewer.Run(ctx, req)
		usage = usage.Add(result.Usage)
		return result, err
	}
	var verdict Verdict
	err = workspace.Borrow(ctx, repo, workspace.Setup{}, subject.Base, subject.Tree, func(ws *workspace.Workspace) (err error) {
		verdict, err = Judge(ctx, ws, subject, ask)
		return err
	})
	if r.Review, r.CostUSD = &verdict, usage.CostUSD; err != nil || !verdict.Passed {
		return err
	}
	data, err := json.Marshal(approval{approvalVersion, r.Digest, verdict})
	return errors.Join(err, atomicfile.Write(file, data))
}
