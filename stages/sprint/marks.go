package sprint

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/stages/plan"
)

// planIsCommitted reports whether done marks belong in the stories' commits: the
// user's copy of the plan is the base's, and the branch has those stories too.
// bmad-ralph's state is kept current in place instead, as that tool keeps it.
func (r *run) planIsCommitted(ctx context.Context) (bool, error) {
	file := r.plan.MarkFile
	if info, err := os.Lstat(filepath.Join(r.repo.Root, file)); err != nil || !info.Mode().IsRegular() || !filepath.IsLocal(file) || r.plan.BMAD != nil {
		return false, nil //nolint:nilerr // no file that a commit could hold
	}
	cut, err := r.repo.MergeBase(ctx, r.from, r.tip.ID)
	if err != nil {
		return false, err
	}
	onDisk, err := r.repo.Run(ctx, "hash-object", "--", file)
	for _, commit := range slices.Compact([]string{r.from, cut}) {
		if committed, _ := r.repo.Run(ctx, "rev-parse", "-q", "--verify", commit+":"+file); committed != onDisk {
			return false, err
		}
	}
	return err == nil, err
}

// settle does what follows a merge: the marks that no commit carried, and
// bmad-ralph's step to the next sprint. Doing it twice changes nothing more.
func (r *run) settle(ctx context.Context) error {
	if r.plan.BMAD != nil {
		_, err := r.plan.BMAD.ReviewPassed(r.repo.Root)
		return err
	}
	// On another branch than the base, a committed plan gets its marks from git.
	if here, err := r.repo.Branch(ctx); err != nil || here != r.base && r.stories != nil && r.stories.MarkInCommits {
		return err
	}
	for _, story := range r.plan.Stories {
		if r.done[story.ID] != "" && !story.Marked {
			if err := r.markInPlace(story.ID, true); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) markInPlace(id string, done bool) error {
	_, err := r.plan.Mark(r.repo.Root, id, done)
	if errors.Is(err, plan.ErrStoryGone) || errors.Is(err, fs.ErrNotExist) {
		return nil // the user has moved on to another plan, and git has the record
	}
	return err
}

// combine merges or reverts commit on head. Done marks on neighbouring lines
// conflict in git's eyes, so a conflict in the plan alone is settled by setting
// the given marks in head's copy.
func (r *run) combine(ctx context.Context, head string, how git.Combiner, commit string, marks map[string]bool) (git.Merged, error) {
	ws, err := r.pool.Take(ctx, head)
	if err != nil {
		return git.Merged{}, err
	}
	defer r.pool.Put(ws)
	merged, err := ws.Combine(ctx, head, how, commit)
	if err != nil || !slices.Equal(merged.Conflicts, []string{r.plan.MarkFile}) {
		return merged, err
	}
	if err := ws.Checkout(ctx, head, merged.Tree); err != nil {
		return merged, err
	}
	for id, done := range marks {
		if _, err := r.plan.Mark(ws.Root, id, done); err != nil {
			return merged, nil // the conflict stands
		}
	}
	tree, err := ws.Capture(ctx, head)
	return git.Merged{Tree: tree}, err
}
