package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/ledger"
)

// progress is how far a plan has come, as seen from the user's tree.
type progress struct {
	done   Done // at HEAD, or on the sprint's branch
	merged Done // at HEAD

	record    *ledger.Record // nil where it is unreadable
	recordErr error
}

// current loads the plans and picks the sprint to work on.
func (o Options) current(ctx context.Context, repo *git.Repo, cfg *config.Config) (*Plan, []*Plan, error) {
	plans, err := o.load(repo, cfg)
	if err != nil {
		return nil, nil, err
	}
	at, err := Current(ctx, repo, plans, "HEAD")
	if err != nil {
		return nil, nil, err
	}
	return plans[at], plans, nil
}

// survey is the current sprint with its progress.
type survey struct {
	*Plan
	progress
	sprints []*Plan // all of its folder
	repo    *git.Repo
}

func (o Options) survey(ctx context.Context) (s survey, err error) {
	repo, cfg, err := o.open(ctx)
	if err != nil {
		return s, err
	}
	s.repo = repo
	if s.Plan, s.sprints, err = o.current(ctx, repo, cfg); err != nil {
		return s, err
	}
	s.progress, err = progressOf(ctx, repo, s.Plan)
	return s, err
}

// progressOf reads HEAD and the sprint's branch as one history, so that a revert
// on either reopens the story.
func progressOf(ctx context.Context, repo *git.Repo, p *Plan) (progress, error) {
	var state progress
	state.record, state.recordErr = ledger.Read(repo, p.Identity)
	entries, err := historyAt(ctx, repo, "HEAD")
	if err != nil {
		return state, err
	}
	gone := undone(entries)
	state.merged = p.doneIn(ctx, repo, entries, gone)
	state.done = state.merged

	branch := cmp.Or(p.Branch, fmt.Sprintf("sprint/%d", p.Number))
	if state.recordErr == nil {
		branch = cmp.Or(state.record.Branch, branch)
	}
	ahead, err := historyAt(ctx, repo, "refs/heads/"+branch)
	if len(ahead) > 0 {
		maps.Copy(gone, undone(ahead))
		state.done = p.doneIn(ctx, repo, append(entries, ahead...), gone)
	}
	return state, err
}

// command words a call of another target on the same plan.
func (o Options) command(ctx context.Context, words ...string) string {
	if o.Plan != "" {
		words = append(words, "-plan="+o.Plan)
	}
	return checklist.Command(ctx, words...)
}
