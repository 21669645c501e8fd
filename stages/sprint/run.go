package sprint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/agent"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/meter"
	"github.com/sluice/sluice/stages/implement"
	"github.com/sluice/sluice/stages/plan"
)

// A run is one invocation's work on one plan.
type run struct {
	*session
	place
	plan    *plan.Plan
	book    *ledger.Book
	records map[string]*ledger.Story
	landed  []*ledger.Story // see [reconcile]
	resumed bool            // an earlier run has worked on the plan

	// These are set by begin, before which nothing is written.
	stories  *implement.Runner
	reviewer *agent.Agent // nil where review is off

	rows     []checklist.Row // beside those of the stories
	summary  string          // of a run that did not get to its stories
	approved bool            // it passed review, and nothing stopped the merge
	merged   string
	receipt  string
}

func (s *session) newRun(ctx context.Context, p *plan.Plan, stackedOn string) (*run, error) {
	book, err := s.lock.Open(p.Identity)
	if err != nil {
		return nil, err
	}
	r := &run{session: s, plan: p, book: book}
	book.Draft(func(record *ledger.Record) {
		if r.place, err = s.locate(ctx, p, record, stackedOn); err == nil {
			r.landed, r.records = reconcile(record, p, r.place, attemptsFor(s.config, p)), byID(record)
			r.resumed = record.Run.ID != "" || r.unmerged
		}
	})
	if err != nil {
		return nil, err
	}
	return r, s.requireFree(ctx, r.place)
}

// begin claims the branch and the logs, and puts the run on the record.
func (r *run) begin(ctx context.Context) error {
	logs := r.logsOf(r.plan.LogDir, r.plan.Number, r.plan.Identity)
	if err := r.setAsideOtherLogs(logs); err != nil {
		return err
	}
	budget := cmp.Or(r.config.Sprint.BudgetUSD, r.plan.BudgetUSD)
	err := r.book.Update(func(record *ledger.Record) {
		record.Run, record.Log, record.BudgetUSD = r.lock.Run(), logs.Sprint, budget
	})
	if err != nil {
		return err
	}
	r.stories = &implement.Runner{
		Repo: r.repo, Config: r.config, Plan: r.plan, Book: r.book, Pool: r.pool, Logs: logs,
		Meter: meter.New(r.book, budget, r.plan.SpentUSD, func(story, text string) {
			checklist.Progress(ctx, "%s: %s", cmp.Or(story, r.plan.Name), text)
		}),
		Branch:      implement.NewBranch(r.repo, r.branch, r.base, r.tip),
		Attempts:    attemptsFor(r.config, r.plan),
		MaxAttempts: cmp.Or(r.config.Sprint.MaxAttempts, r.plan.MaxAttempts),
	}
	if r.stories.MarkInCommits, err = r.planIsCommitted(ctx); err != nil {
		return err
	}
	for _, story := range r.landed {
		err = errors.Join(err, logs.Attempt(story.ID, story.Last()), r.noteEnd(story))
	}
	return errors.Join(err, r.claim(ctx, r.place))
}

// hire readies the agents of a run that has begun.
func (r *run) hire() (err error) {
	if r.stories.Agent, err = agent.New(r.config.Agent); err != nil {
		return err
	}
	return r.hireReviewer()
}

func (r *run) hireReviewer() (err error) {
	if r.config.Review.Enabled {
		r.reviewer, err = agent.New(r.config.Review.Agent)
		r.stories.Judge = r.judgeStory
	}
	return err
}

func (r *run) logsOf(dir string, number int, identity string) implement.Logs {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(r.repo.Root, dir)
	}
	name := fmt.Sprintf("sprint-%d", number)
	return implement.Logs{Sprint: filepath.Join(dir, name+".log"), Detail: filepath.Join(r.logs, name+"-"+ledger.Key(identity))}
}

// head returns the newest commit of the sprint.
func (r *run) head() git.Commit {
	if r.stories == nil {
		return r.tip
	}
	return r.stories.Branch.Tip()
}

func (r *run) enter(stage ledger.Stage) error {
	return r.book.Update(func(record *ledger.Record) { record.Run.Stage = stage })
}

// end closes the record of a run that stops with err.
func (r *run) end(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		err = fault.Broke("%w", ctx.Err()).WithFix("Run the same command again to go on from here. All work is kept.")
	}
	if r.stories == nil && !r.resumed {
		return err
	}
	return errors.Join(err, r.book.Update(func(record *ledger.Record) {
		for _, story := range record.Stories {
			if story.Status == ledger.Running {
				story.Status = ledger.Pending
			}
		}
		markBlocked(record, r.plan, r.done)
		if record.Run.Ended, record.Run.State = time.Now().UTC(), ledger.Finished; ctx.Err() != nil {
			record.Run.State = ledger.Interrupted
		}
	}))
}

// errIdle stops a sprint whose agent seems unable to edit at all.
var errIdle = errors.New("three stories in a row escalated with no change made")

// atLimit turns an error that a limit caused into a failed row.
func (r *run) atLimit(err error) error {
	switch {
	case errors.Is(err, meter.ErrSpent):
		r.fail("budget", "the sprint stays within its budget", err.Error(), "Raise budget_usd under [sprint], and run the sprint again.")
	case errors.Is(err, implement.ErrMaxAttempts):
		r.fail("max-attempts", "the sprint stays within its attempts", fmt.Sprintf("%v: %d", err, r.stories.MaxAttempts),
			"Raise max_attempts under [sprint], and run the sprint again.")
	case errors.Is(err, errIdle):
		r.fail("idle-agent", "the agent makes changes", err.Error(),
			"Read the agent's logs under "+r.stories.Logs.Detail+"; it may lack the right to edit. Then run the sprint again.")
	default:
		return err
	}
	return nil
}

func (r *run) pass(id, label, detail string) {
	r.rows = append(r.rows, checklist.Row{ID: id, Label: label, State: checklist.Passed, Detail: detail})
}

func (r *run) fail(id, label, detail, wayOn string) {
	r.rows = append(r.rows, checklist.Row{ID: id, Label: label,
		State: checklist.Failed, Detail: detail, Fix: checklist.Fix{ByHand: wayOn}})
}

func (r *run) warn(id, label, detail, fix string) {
	r.fail(id, label, detail, fix)
	r.rows[len(r.rows)-1].State = checklist.Warned
}
