package implement

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/agent"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/workspace"
)

// A rejection is the work's own fault. Any other error is the machine's or the
// user's, and stops the sprint.
type rejection struct {
	text     string
	conflict bool // the work was sound until other stories landed
}

func (r *rejection) Error() string { return r.text }

func reject(format string, args ...any) *rejection {
	return &rejection{text: fmt.Sprintf(format, args...)}
}

// A trial is one attempt under way.
type trial struct {
	*worker
	entry   *ledger.Attempt
	seq     int // its place among all of the story's attempts, from 1
	tree    string
	changes []git.TreeChange
	note    string // how the agent ended, if not well
	starved bool   // the agent was cut off for want of money
}

// maxConflicts is how often a story is overtaken before the others must wait
// for it. Each time costs money.
const maxConflicts = 2

// attempt gives the agent one turn, and judges what it leaves.
func (w *worker) attempt(ctx context.Context) error {
	if w.job.Record.Count(ledger.Conflict) >= maxConflicts {
		defer w.takeTurn()()
	}
	if _, err := w.Meter.Left(); err != nil {
		return err
	}
	tip, previous := w.Branch.Tip(), w.previous()
	start, dropped, err := w.prepare(ctx, tip, previous)
	if err != nil {
		return err
	}
	prompt := w.prompt(dropped)
	number := w.job.Record.Count(ledger.Failed) + 1
	t, err := w.begin(&ledger.Attempt{Number: number, Model: w.Agent.Model(number), Base: tip.ID, Worktree: w.ws.Root})
	if err != nil {
		return err
	}
	w.progress(ctx, "attempt %d of %d", number, w.Attempts)
	result, agentErr := w.Meter.Run(ctx, w.Agent, agent.Request{
		Role: agent.Implement, Story: w.job.ID, Attempt: number, Dir: w.ws.Root,
		Prompt: prompt, Commands: w.commands(), Log: t.entry.Log,
	}, &t.entry.Spend)
	t.note, t.starved = result.Detail, result.Ending == agent.OverBudget

	// The work is kept even after an interrupt.
	keeping := context.WithoutCancel(ctx)
	strayed := w.checkBranches(ctx, tip.ID)
	tree, err := w.ws.Capture(keeping, tip.ID)
	if err == nil {
		err = t.keep(keeping, tip.ID, tree)
	}
	switch {
	case err != nil:
		w.ws.Spare()
		return errors.Join(agentErr, unsaved(w.ws, err))
	case agentErr != nil || strayed != nil:
		stop := errors.Join(agentErr, strayed)
		return errors.Join(stop, t.end(ctx, ledger.Stopped, stop.Error()))
	case tree == start:
		return t.conclude(ctx, t.unchanged(ctx, previous, result.Text))
	}
	return t.conclude(ctx, t.judge(ctx))
}

// previous returns the attempt whose tree the next one continues from, or nil.
func (w *worker) previous() *ledger.Attempt {
	for _, attempt := range slices.Backward(w.job.Record.Current()) {
		if attempt.Outcome == ledger.Failed || attempt.Outcome == ledger.Conflict {
			return attempt
		}
	}
	return nil
}

// prepare fills the workspace for the agent. It returns the tree, and an
// account of any earlier work that no longer fits.
func (w *worker) prepare(ctx context.Context, tip git.Commit, previous *ledger.Attempt) (tree, dropped string, err error) {
	if previous == nil {
		return tip.Tree, "", w.ws.Checkout(ctx, tip.ID, tip.Tree)
	}
	merged, err := w.replay(ctx, tip, previous)
	if err == nil && len(merged.Conflicts) > 0 && previous.Outcome != ledger.Conflict {
		dropped, err = w.describeConflict(ctx, previous, merged.Conflicts)
	}
	if err != nil {
		return "", "", err
	}
	// If the earlier work broke setup, mending that is the agent's task.
	var setup *workspace.SetupError
	if err := w.ws.Checkout(ctx, tip.ID, merged.Tree); err != nil && !errors.As(err, &setup) {
		return "", "", err
	}
	return merged.Tree, dropped, w.ws.Unstage(ctx)
}

// begin puts an attempt on the record, if the sprint has one left.
func (w *worker) begin(entry *ledger.Attempt) (*trial, error) {
	t := &trial{worker: w, entry: entry, seq: len(w.job.Record.Attempts) + 1}
	entry.Started, entry.Stage = time.Now().UTC(), ledger.StageImplement
	var refusal error
	err := w.Book.Update(func(r *ledger.Record) {
		if entry.From == "" {
			if w.MaxAttempts > 0 && attemptsMade(r) >= w.MaxAttempts {
				refusal = ErrMaxAttempts
				return
			}
			entry.Log = filepath.Join(t.logDir(), "agent.log")
		}
		w.job.Record.Abandon()
		w.job.Record.Attempts = append(w.job.Record.Attempts, entry)
	})
	return t, errors.Join(refusal, err)
}

func attemptsMade(r *ledger.Record) int {
	n := 0
	for _, story := range r.Stories {
		for _, attempt := range story.Attempts {
			if attempt.Outcome != ledger.Stopped && attempt.From == "" {
				n++
			}
		}
	}
	return n
}

// resume judges the work of an attempt whose agent had finished when an
// earlier run ended.
func (w *worker) resume(ctx context.Context, entry *ledger.Attempt) error {
	w.progress(ctx, "going on with attempt %d", entry.Number)
	t := &trial{worker: w, entry: entry, seq: len(w.job.Record.Attempts)}
	return t.conclude(ctx, t.judgeCommit(ctx, entry.Base, entry.Commit))
}

// RunFrom puts a person's own fix, the commit that ref names, through the
// guards and the gates. If they refuse it, the story stays as it was and the
// record's last attempt says why.
func (r *Runner) RunFrom(ctx context.Context, job Job, ref string) error {
	commit, err := r.Repo.Resolve(ctx, ref)
	if err != nil {
		return err
	}
	base := ""
	if commit != "" {
		if base, err = r.Repo.MergeBase(ctx, r.Branch.Tip().ID, commit); err != nil {
			return err
		}
	}
	if base == "" {
		return fault.Usage("-from=%s names no commit that shares history with %s", ref, r.Branch.Name).
			WithFix("Commit your fix on a branch, and give the name of that branch.")
	}
	return r.work(ctx, job, func(w *worker) error {
		t, err := w.begin(&ledger.Attempt{Number: 1, From: ref, Base: base})
		if err != nil {
			return err
		}
		return t.conclude(ctx, t.judgeCommit(ctx, base, commit))
	})
}

// judgeCommit judges the change from base to a commit's tree.
func (t *trial) judgeCommit(ctx context.Context, base, rev string) error {
	commit, err := t.Repo.ReadCommit(ctx, rev)
	if err != nil {
		return err
	}
	if err := t.keep(ctx, base, commit.Tree); err != nil {
		return err
	}
	if err := t.ws.Checkout(ctx, base, t.tree); err != nil {
		return err
	}
	return t.judge(ctx)
}
