package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Merged is the outcome of combining changes in a work tree.
type Merged struct {
	// Tree holds all that did not conflict. In the other files it is as HEAD.
	Tree      string
	Conflicts []string
}

// Combiner is [Worktree.Pick], [Worktree.Revert] or [Worktree.Merge].
type Combiner func(w *Worktree, ctx context.Context, commit string) (Merged, error)

// Pick adds the change that commit made to a clean work tree.
func (w *Worktree) Pick(ctx context.Context, commit string) (Merged, error) {
	return w.combine(ctx, "cherry-pick", "--no-commit", commit)
}

// Revert takes the change that commit made out of a clean work tree.
func (w *Worktree) Revert(ctx context.Context, commit string) (Merged, error) {
	return w.combine(ctx, "revert", "--no-commit", commit)
}

// Merge merges commit into a clean work tree, and commits nothing.
func (w *Worktree) Merge(ctx context.Context, commit string) (Merged, error) {
	return w.combine(ctx, "merge", "--no-commit", "--no-ff", "--no-verify-signatures", commit)
}

func (w *Worktree) combine(ctx context.Context, args ...string) (merged Merged, err error) {
	if _, failure := w.git(ctx, "", args...); failure != nil {
		unmerged, err := w.List(ctx, "--unmerged")
		if err != nil || len(unmerged) == 0 {
			return Merged{}, failure
		}
		for _, entry := range unmerged {
			_, file, _ := strings.Cut(entry, "\t")
			merged.Conflicts = append(merged.Conflicts, file)
		}
		merged.Conflicts = slices.Compact(merged.Conflicts)
		if err := w.resetEntries(ctx, "HEAD", merged.Conflicts); err != nil {
			return Merged{}, err
		}
	}
	if merged.Tree, err = w.git(ctx, "", "write-tree"); err != nil {
		return Merged{}, err
	}
	return merged, w.Unlock()
}

// FastForward moves a branch from old to commit. Where the branch is checked
// out the files follow, unless that would overwrite any of the user's, even an
// ignored one: then nothing changes.
func (r *Repo) FastForward(ctx context.Context, branch, commit, old string) error {
	root, err := r.CheckedOutAt(ctx, branch)
	if err != nil {
		return err
	}
	if root == "" && r.isRebasing(branch) {
		return errors.New("it is being rebased")
	}
	if root == "" {
		return r.MoveBranch(ctx, branch, commit, old, "merge")
	}
	// The user's own options for merges, such as --squash, do not apply.
	return r.finish(ctx, "-C", root, "-c", "branch."+branch+".mergeOptions=",
		"merge", "-q", "--ff-only", "--no-overwrite-ignore", "--no-autostash", commit)
}

// isRebasing reports whether a work tree has left branch for a rebase, whose end
// would undo any move made meanwhile.
func (r *Repo) isRebasing(branch string) bool {
	for _, dir := range r.usersGitDirs() {
		for _, state := range []string{"rebase-merge", "rebase-apply"} {
			if name, _ := os.ReadFile(filepath.Join(dir, state, "head-name")); string(name) == "refs/heads/"+branch+"\n" {
				return true
			}
		}
	}
	return false
}

// UserIsOn reports whether a work tree other than Sluice's has branch checked out.
// It starts no process, and so does not see into the reftable format.
func (r *Repo) UserIsOn(branch string) bool {
	return r.isRebasing(branch) || slices.ContainsFunc(r.usersGitDirs(), func(dir string) bool {
		head, _ := os.ReadFile(filepath.Join(dir, "HEAD"))
		return string(head) == "ref: refs/heads/"+branch+"\n"
	})
}

func (r *Repo) usersGitDirs() []string {
	gitDirs := []string{r.CommonDir}
	linked, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees"))
	for _, entry := range linked {
		dir := filepath.Join(r.CommonDir, "worktrees", entry.Name())
		if _, err := os.Stat(filepath.Join(dir, ownMark)); err != nil {
			gitDirs = append(gitDirs, dir)
		}
	}
	return gitDirs
}
