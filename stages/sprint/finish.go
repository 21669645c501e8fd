package sprint

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/workspace"
	"github.com/sluice/sluice/stages/check"
	"github.com/sluice/sluice/stages/implement"
	"github.com/sluice/sluice/stages/plan"
	"github.com/sluice/sluice/stages/review"
)

// finish takes the branch through the last gates and the review, with fixes
// where they fail, and merges it.
func (r *run) finish(ctx context.Context) error {
	if r.head().ID == r.from {
		return r.afterEarlierMerge(ctx)
	}
	since, err := r.repo.MergeBase(ctx, r.from, r.head().ID)
	if err != nil {
		return err
	}
	stories, err := review.Finished(ctx, r.repo, r.plan, r.from, r.head().ID)
	if err != nil {
		return err
	}
	subject := review.Subject{Base: since, Goal: r.plan.Goal, Stories: stories, Context: r.documents(), MarkFile: r.plan.MarkFile}
	for rows := len(r.rows); ; r.rows = r.rows[:rows] {
		subject.Tree = r.head().Tree
		objection, err := r.lastGates(ctx, subject)
		if err != nil {
			return err
		}
		if objection == nil {
			break
		}
		if mended, err := r.mend(ctx, subject, *objection); err != nil || !mended {
			r.rows = append(r.rows, checklist.Row{
				ID: "merge", Label: mergeLabel,
				State: checklist.Skipped, Kind: checklist.KindUnmetNeed, Detail: "the work is kept on " + r.branch,
			})
			return err
		}
	}
	return r.merge(ctx)
}

// afterEarlierMerge ends a run that has landed nothing. If an earlier one merged
// what could be done, this one ends as that would have, had it not been stopped.
func (r *run) afterEarlierMerge(ctx context.Context) error {
	r.approved = slices.ContainsFunc(r.plan.Stories, func(s *plan.Story) bool {
		return r.done[s.ID] != "" && r.records[s.ID].Count(ledger.Passed) > 0
	})
	if !r.approved {
		return nil
	}
	return r.settle(ctx)
}

// An objection is what keeps the branch from its merge.
type objection struct {
	stage ledger.Stage
	text  string // for the agent; "" where no edit can help
}

// lastGates adds a row for each gate that the branch gets to.
func (r *run) lastGates(ctx context.Context, subject review.Subject) (*objection, error) {
	if err := r.enter(ledger.StageVerify); err != nil {
		return nil, err
	}
	tip := r.head()
	failure, err := r.verify(ctx, tip.ID, tip.Tree, r.plan.Verify, "sprint")
	if err != nil {
		return nil, err
	}
	const id, label = "sprint-verification", "the sprint's verification and the full tier pass"
	if failure == "" {
		r.pass(id, label, "receipt: "+r.receipt)
		return r.review(ctx, subject)
	}
	if slices.ContainsFunc(r.plan.Open(r.done), func(s *plan.Story) bool { return r.records[s.ID].Status == ledger.Escalated }) {
		r.fail(id, label, failure, "Finish the escalated stories, then run the sprint again.")
		return &objection{}, nil
	}
	r.fail(id, label, failure, r.mendByHand())
	return &objection{ledger.StageVerify, failure}, nil
}

func (r *run) mendByHand() string {
	return fmt.Sprintf("Commit a fix on %s, switch back to %s, and run the sprint again.", r.branch, r.base)
}

// verify runs commands and then the full tier on a tree, and returns what failed.
func (r *run) verify(ctx context.Context, head, tree string, commands []string, logs string) (failure string, err error) {
	err = r.pool.With(ctx, head, tree, func(ws *workspace.Workspace) error {
		if len(commands) > 0 {
			result, err := check.Verify(checklist.Quiet(ctx), r.checkOptions(ws, logs+"-verification"), strings.Join(commands, "\n"), commands)
			if failure, err = implement.Failure(ctx, "the sprint's verification", result, err); err != nil || failure != "" {
				return err
			}
			r.stories.NoteFlaky(result.Flaky...)
			if err := ws.Checkout(ctx, head, tree); err != nil {
				return err
			}
		}
		result, err := check.Full(checklist.Quiet(ctx), r.checkOptions(ws, logs+"-full"))
		if result != nil {
			r.receipt = result.Receipt
			r.stories.NoteFlaky(result.Flaky...)
		}
		failure, err = implement.Failure(ctx, "the full tier", result, err)
		return err
	})
	if setup, ok := errors.AsType[*workspace.SetupError](err); ok {
		return setup.Error(), nil
	}
	return failure, err
}

func (r *run) checkOptions(ws *workspace.Workspace, logs string) check.Options {
	return check.Options{Dir: ws.Root, Swept: true, Config: r.config, WBS: r.branch, LogDir: filepath.Join(r.stories.Logs.Detail, "_"+logs)}
}

func (r *run) documents() []string { return slices.Concat(r.plan.Context, r.config.Sprint.Context) }
