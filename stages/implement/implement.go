// Package implement takes one story from its text to a commit on the sprint
// branch, or to an escalation.
//
// The agent only edits. Whatever it says and however it ends, the story is done
// only once the tree that it left has passed the guards and the gates, on the
// very tip that it lands on. Each attempt's tree is kept under a ref and each
// step is on the record before the next begins, so a run that is killed loses
// nothing and repeats no paid work that was finished.
package implement

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/sluice/sluice/internal/agent"
	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/meter"
	"github.com/sluice/sluice/internal/workspace"
	"github.com/sluice/sluice/stages/plan"
)

// ErrMaxAttempts reports that the sprint has used all of its attempts.
var ErrMaxAttempts = errors.New("the sprint has used all of its attempts")

// Runner runs the stories of one plan, several at once if need be.
type Runner struct {
	Repo   *git.Repo // the user's
	Config *config.Config
	Plan   *plan.Plan
	Agent  *agent.Agent
	Book   *ledger.Book
	Meter  *meter.Meter
	Pool   *workspace.Pool
	Branch *Branch
	Logs   Logs

	Attempts    int // for each story
	MaxAttempts int // for the sprint; 0 for no limit
	// MarkInCommits is set where the plan is committed, and so gets its done
	// marks in the stories' commits.
	MarkInCommits bool

	// Judge asks the reviewer about a story that has no verification. It returns
	// the objection, or "" for an approval. It is nil where review is off.
	Judge func(ctx context.Context, ws *workspace.Workspace, story *plan.Story, base, tree string, account *ledger.Spend) (string, error)

	mu    sync.Mutex
	flaky []string
}

// Job is a story to implement.
type Job struct {
	*plan.Story
	Record  *ledger.Story // its part of the Book
	Message string        // of its commit
	// Licence is the text in which a protected file or a test must be named for
	// the job to be allowed to change it.
	Licence string
}

// A worker has one job and one workspace. It alone writes the job's record.
type worker struct {
	*Runner
	job Job
	ws  *workspace.Workspace

	hasTurn bool
}

func (r *Runner) work(ctx context.Context, job Job, do func(*worker) error) error {
	ws, err := r.Pool.Take(ctx, r.Branch.Tip().ID)
	if err != nil {
		return err
	}
	defer r.Pool.Put(ws)
	return do(&worker{Runner: r, job: job, ws: ws})
}

// Run makes attempts at a job until its record says done or escalated, going
// on from where an earlier run left it. An error stops the sprint, and has cost
// the story no attempt.
func (r *Runner) Run(ctx context.Context, job Job) error {
	if err := r.Book.Update(func(*ledger.Record) { job.Record.Status, job.Record.Analysing = ledger.Running, false }); err != nil {
		return err
	}
	return r.work(ctx, job, func(w *worker) error {
		for job.Record.Status != ledger.Done {
			last := job.Record.Last()
			var err error
			switch {
			case last != nil && last.Outcome == "":
				err = w.resume(ctx, last)
			case job.Record.Count(ledger.Failed) >= r.Attempts:
				return w.escalate(ctx)
			default:
				err = w.attempt(ctx)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Flaky returns the checks that both passed and failed on the same content.
func (r *Runner) Flaky() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(r.flaky)))
}

// NoteFlaky adds to [Runner.Flaky].
func (r *Runner) NoteFlaky(checks ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.flaky = append(r.flaky, checks...)
}
