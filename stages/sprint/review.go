package sprint

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/agent"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/workspace"
	"github.com/sluice/sluice/stages/plan"
	"github.com/sluice/sluice/stages/review"
)

// review judges the branch, which has its receipt.
func (r *run) review(ctx context.Context, subject review.Subject) (*objection, error) {
	_, err := r.plan.BMAD.ReviewOwed(r.repo.Root)
	if err = errors.Join(err, r.enter(ledger.StageReview)); err != nil {
		return nil, err
	}
	notes, err := review.Mechanical(ctx, r.repo, subject)
	if err != nil {
		return nil, err
	}
	log := filepath.Join(r.stories.Logs.Detail, "review.log")
	var verdict *review.Verdict
	if r.reviewer != nil {
		if verdict, err = r.verdictOn(ctx, subject, log); err != nil {
			return nil, err
		}
	}
	r.rows = append(r.rows, review.Rows(notes, verdict, log, r.mendByHand())...)
	switch {
	case verdict == nil || verdict.Passed:
		return nil, nil //nolint:nilnil // no objection
	case verdict.Decided:
		return &objection{ledger.StageReview, "the reviewer objects: " + verdict.String()}, nil
	}
	return &objection{}, nil
}

// verdictOn asks the reviewer, unless it has already decided on this digest.
func (r *run) verdictOn(ctx context.Context, subject review.Subject, log string) (*review.Verdict, error) {
	entry := &ledger.Review{Started: time.Now().UTC(), Commit: r.head().ID, Digest: subject.Digest(), Receipt: r.receipt}
	r.book.Draft(func(record *ledger.Record) {
		if i := slices.IndexFunc(record.Reviews, func(e ledger.Review) bool { return e.Decided && e.Digest == entry.Digest }); i >= 0 {
			entry = &record.Reviews[i]
		} else {
			record.Reviews = append(record.Reviews, *entry)
			entry = &record.Reviews[len(record.Reviews)-1]
		}
	})
	verdict := review.Verdict{Decided: entry.Decided, Passed: entry.Passed, Summary: entry.Summary, Issues: entry.Issues}
	if verdict.Decided {
		return &verdict, nil
	}
	checklist.Progress(ctx, "%s: review", r.plan.Name)
	ws, err := r.pool.Take(ctx, subject.Base)
	if err != nil {
		return nil, err
	}
	defer r.pool.Put(ws)
	verdict, err = review.Judge(ctx, ws, subject, r.ask("", log, &entry.Spend))
	return &verdict, errors.Join(err, r.stories.CheckBranches(ctx, ws, subject.Base), r.book.Update(func(*ledger.Record) {
		entry.Ended, entry.Decided, entry.Passed = time.Now().UTC(), verdict.Decided, verdict.Passed
		entry.Summary, entry.Issues = verdict.Summary, verdict.Issues
	}))
}

// judgeStory is [implement.Runner.Judge].
func (r *run) judgeStory(ctx context.Context, ws *workspace.Workspace, story *plan.Story, base, tree string, account *ledger.Spend) (string, error) {
	subject := review.Subject{Base: base, Tree: tree, Goal: r.plan.Goal, Stories: []*plan.Story{story}, Context: r.documents(), MarkFile: r.plan.MarkFile}
	verdict, err := review.Judge(ctx, ws, subject, r.ask(story.ID, filepath.Join(r.stories.Logs.Detail, git.RefWord(story.ID), "review.log"), account))
	if verdict.Passed {
		return "", err
	}
	return verdict.String(), err
}

func (r *run) ask(story, log string, account *ledger.Spend) review.Ask {
	return func(ctx context.Context, req agent.Request) (agent.Result, error) {
		req.Story, req.Attempt, req.Log = story, 1, log
		return r.stories.Meter.Run(ctx, r.reviewer, req, account)
	}
}
