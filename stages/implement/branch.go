package implement

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/workspace"
)

// Branch is the sprint branch, as far as Sluice itself has moved it.
type Branch struct {
	Name string
	Base string // the branch that it merges into

	repo    *git.Repo
	tip     atomic.Pointer[git.Commit]
	landing sync.Mutex // held from the choice of a parent until the branch has moved
}

// NewBranch returns the branch called name, which is at tip.
func NewBranch(repo *git.Repo, name, base string, tip git.Commit) *Branch {
	b := &Branch{Name: name, Base: base, repo: repo}
	b.tip.Store(&tip)
	return b
}

// Tip returns the newest commit.
func (b *Branch) Tip() git.Commit { return *b.tip.Load() }

// Advance moves the branch to commit, unless someone else has moved it or is on it.
func (b *Branch) Advance(ctx context.Context, commit git.Commit) error {
	// Their index would hold the reverse of commit, and their next commit would undo a done story.
	if b.repo.UserIsOn(b.Name) {
		return fault.Broke("cannot move %s, which has been checked out meanwhile", b.Name).
			WithFix("Switch to another branch, then run the same command again. All work is kept. To look on, use `git switch --detach %s`.", b.Name)
	}
	if err := b.repo.MoveBranch(ctx, b.Name, commit.ID, b.Tip().ID, firstLine(commit.Message)); err != nil {
		return fault.Broke("cannot move %s: %w", b.Name, err).
			WithFix("See `git reflog %s` for what else changed it, then run the same command again. All work is kept.", b.Name)
	}
	b.tip.Store(&commit)
	return nil
}

// takeTurn keeps other stories from landing until release is called.
func (w *worker) takeTurn() (release func()) {
	if w.hasTurn {
		return func() {}
	}
	w.Branch.landing.Lock()
	w.hasTurn = true
	return func() {
		w.hasTurn = false
		w.Branch.landing.Unlock()
	}
}

// CheckBranches is for after an agent has run in ws outside any story.
func (r *Runner) CheckBranches(ctx context.Context, ws *workspace.Workspace, head string) error {
	return (&worker{Runner: r, ws: ws}).checkBranches(ctx, head)
}

// checkBranches deals with an agent that left its detached HEAD, even if it came
// back. A branch of its own does no harm, since its files are what counts. What
// it put on the sprint branch has met no guard, and the next run would trust it.
func (w *worker) checkBranches(ctx context.Context, head string) error {
	ctx = context.WithoutCancel(ctx)
	trail, err := w.ws.Trail(ctx, head)
	if err != nil {
		return err
	}
	moved, err := w.Repo.MayHaveMoved(ctx, trail, w.Branch.Name)
	if moved {
		err = w.takeBranchBack(ctx)
	}
	if base := w.Branch.Base; err == nil && slices.Contains(trail.Branches, base) {
		return fault.Broke("the agent checked out the base branch, %s, and may have committed to it", base).
			WithFix("See `git reflog %s` and undo what should not be there, then run the same command again.", base)
	}
	return err
}

func (w *worker) takeBranchBack(ctx context.Context) error {
	defer w.takeTurn()()
	at, err := w.Repo.Resolve(ctx, "refs/heads/"+w.Branch.Name)
	if err != nil {
		return err
	}
	return w.Repo.MoveBranch(ctx, w.Branch.Name, w.Branch.Tip().ID, at, "fold the agent's commits into its attempt")
}
