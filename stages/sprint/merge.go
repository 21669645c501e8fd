package sprint

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/proc"
)

const mergeLabel = "the sprint is merged"

// mergeTries bounds the chase after a base that keeps moving.
const mergeTries = 3

// merge makes the merge commit away from the user's tree, and only then moves
// the base to it.
func (r *run) merge(ctx context.Context) error {
	if !r.config.Sprint.Merge {
		r.approved = true
		r.rows = append(r.rows, checklist.Row{
			ID: "merge", Label: mergeLabel,
			State: checklist.Skipped, Kind: "disabled", Detail: "[sprint] has merge = false; the work is on " + r.branch,
		})
		_, err := r.plan.BMAD.ReviewPassed(r.repo.Root)
		return err
	}
	if err := r.enter(ledger.StageMerge); err != nil {
		return err
	}
	for try := 1; ; try++ {
		base, err := r.repo.ReadCommit(ctx, "refs/heads/"+r.base)
		if err != nil {
			return err
		}
		commit, err := r.mergeCommit(ctx, base.ID)
		if err != nil || commit == "" {
			return err
		}
		refusal := r.repo.FastForward(ctx, r.base, commit, base.ID)
		now, err := r.repo.Resolve(context.WithoutCancel(ctx), "refs/heads/"+r.base)
		switch {
		case refusal == nil || now == commit:
			r.approved, r.merged = true, commit
			r.pass("merge", mergeLabel, fmt.Sprintf("%s into %s as %.12s", r.branch, r.base, commit))
			return errors.Join(r.book.Update(func(record *ledger.Record) { record.Merge = commit }), r.settle(ctx))
		case err != nil || ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		case now == base.ID || try == mergeTries:
			r.fail("merge", mergeLabel, fmt.Sprintf("git would not move %s: %v", r.base, refusal),
				"Commit or move what is in the way, then run the sprint again: only the merge is left. The work is on "+r.branch+".")
			return nil
		}
	}
}

// mergeCommit returns a verified merge of the branch into base, or "" and a
// failed row.
func (r *run) mergeCommit(ctx context.Context, base string) (string, error) {
	tip := r.head()
	message := fmt.Sprintf("merge: Sprint %d complete — %s", r.plan.Number, r.plan.Theme)
	if unmoved, err := r.repo.IsAncestor(ctx, base, tip.ID); err != nil {
		return "", err
	} else if unmoved {
		return r.repo.CommitTree(ctx, tip.Tree, message, base, tip.ID)
	}
	wayOn := fmt.Sprintf("Run `%s && %s`, mend and commit, switch back to %s, and run the sprint again.",
		proc.Quote("git", "switch", r.branch), proc.Quote("git", "merge", r.base), r.base)
	marks := map[string]bool{}
	for id, commit := range r.done {
		if commit != "" && r.plan.Story(id) != nil {
			marks[id] = true
		}
	}
	merged, err := r.combine(ctx, base, (*git.Worktree).Merge, tip.ID, marks)
	if err != nil {
		return "", err
	}
	if len(merged.Conflicts) > 0 {
		r.fail("merge", mergeLabel, fmt.Sprintf("%s has moved, and conflicts in %s", r.base, strings.Join(merged.Conflicts, ", ")), wayOn)
		return "", nil
	}
	commit, err := r.repo.CommitTree(ctx, merged.Tree, message, base, tip.ID)
	if err != nil {
		return "", err
	}
	failure, err := r.verify(ctx, commit, merged.Tree, r.plan.Verify, "merge")
	if failure != "" {
		r.fail("merge", mergeLabel, fmt.Sprintf("%s has moved, and on the merge %s", r.base, failure), wayOn)
		return "", err
	}
	return commit, err
}
