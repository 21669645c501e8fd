package implement

import (
	"context"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/workspace"
)

// Salvage closes the attempts whose agent was at work when a run was killed, or
// whose work git refused. What they had written goes under their refs, and they
// cost no attempt. It must run before the pool is cleared.
func Salvage(ctx context.Context, repo *git.Repo, book *ledger.Book, pool *workspace.Pool) error {
	var trials []*trial
	var branch string
	book.View(func(r *ledger.Record) {
		branch = r.Branch
		runner := &Runner{Repo: repo, Book: book}
		for _, story := range r.Stories {
			for i, entry := range story.Attempts {
				if entry.Outcome == "" && entry.Stage == ledger.StageImplement {
					trials = append(trials, &trial{worker: &worker{Runner: runner, job: Job{Record: story}}, entry: entry, seq: i + 1})
				}
			}
		}
	})
	for _, t := range trials {
		if ws := pool.Leftover(t.entry.Worktree); ws != nil && t.entry.Commit == "" {
			if err := t.salvage(ctx, ws, branch); err != nil {
				return unsaved(ws, err)
			}
		}
		err := book.Update(func(*ledger.Record) {
			t.entry.Outcome, t.entry.Error, t.entry.Worktree = ledger.Stopped, "the run ended before the agent's work was saved", ""
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func unsaved(ws *workspace.Workspace, err error) error {
	return fault.Broke("cannot save the agent's work, which stays in %s: %w", ws.Root, err).
		WithFix("Mend that and run the same command again, or delete that folder to give the work up.")
}

func (t *trial) salvage(ctx context.Context, ws *workspace.Workspace, branch string) error {
	// Commits that the agent put on the sprint branch have met no gate.
	trail, _ := ws.Trail(ctx, t.entry.Base)
	if moved, _ := t.Repo.MayHaveMoved(ctx, trail, branch); moved {
		if err := t.Repo.RestoreBranch(ctx, branch); err != nil {
			return err
		}
	}
	tree, err := ws.Capture(ctx, t.entry.Base)
	if err != nil {
		return err
	}
	return t.keep(ctx, t.entry.Base, tree)
}
