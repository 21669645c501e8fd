package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/sluice/sluice/internal/git"
)

// Workspace is one worker's work tree. It lies in a mirror of the machine's
// folders, at the same depth as the user's, so relative paths can lead to the
// same places.
type Workspace struct {
	*git.Worktree
	user   *git.Repo
	mirror string
	setup  Setup

	tree   string      // or commit, that the index held when Sluice last wrote it
	index  fs.FileInfo // of the index at that time
	linked string      // the tree whose outside modules are linked
	made   *made       // nil until setup has run
	spared bool
}

// Checkout detaches HEAD at head and makes the files exactly those of tree,
// which may be a commit. Where they differ, it shows as staged changes.
func (w *Workspace) Checkout(ctx context.Context, head, tree string) error {
	if err := errors.Join(w.reclaim(ctx, head), w.ForgetTrail()); err != nil {
		return err
	}
	if tree != w.tree || !w.IndexIntact() || !w.MatchesIndex(ctx) {
		if err := w.Load(ctx, tree); err != nil {
			return err
		}
		w.holds(tree)
	}
	return w.Sweep(ctx)
}

// Combine picks, reverts or merges commit on top of head.
// The files are fit for nothing until the next [Workspace.Checkout].
func (w *Workspace) Combine(ctx context.Context, head string, how git.Combiner, commit string) (git.Merged, error) {
	var setup *SetupError
	if err := w.Checkout(ctx, head, head); err != nil && !errors.As(err, &setup) {
		return git.Merged{}, err
	}
	merged, err := how(w.Worktree, ctx, commit)
	if err == nil {
		w.holds(merged.Tree)
	}
	return merged, err
}

// Unstage shows what differs from HEAD as work in progress, as its author would
// have left it, so that `git diff` and `git restore` do what an agent expects.
func (w *Workspace) Unstage(ctx context.Context) error {
	err := w.Worktree.Unstage(ctx)
	w.holds(w.tree)
	return err
}

// Capture returns the tree of all that a commit would hold of the files now,
// however git was used meanwhile, and detaches HEAD at head. Ignored files stay
// until [Workspace.Sweep].
func (w *Workspace) Capture(ctx context.Context, head string) (string, error) {
	if w.tree == "" {
		w.tree = head
	}
	if err := w.reclaim(ctx, head); err != nil {
		return "", err
	}
	tree, err := w.Snapshot(ctx, w.belongsInNoCommit)
	if err == nil {
		w.holds(tree)
	}
	return tree, err
}

// AsCloned is [Workspace.Sweep], after writing the changed files anew from the
// index. Git may have changed their line endings or modes on the way in.
func (w *Workspace) AsCloned(ctx context.Context, changes []git.TreeChange) error {
	var files []string
	for _, change := range changes {
		if change.Status != 'D' && !change.Submodule {
			files = append(files, change.Path)
		}
	}
	if err := w.Rewrite(ctx, files); err != nil {
		return err
	}
	w.holds(w.tree)
	return w.Sweep(ctx)
}

// Sweep removes whatever the index does not hold and setup did not make, and
// runs setup again where its work is no longer as it left it.
func (w *Workspace) Sweep(ctx context.Context) error {
	if w.linked != w.tree {
		if err := w.linkOutsideModules(ctx); err != nil {
			return err
		}
		w.linked = w.tree
	}
	if err := w.fillSubmodules(ctx, w.user.Root, &w.Repo); err != nil {
		return err
	}
	intact, err := w.removeStrays(ctx)
	if err != nil || intact || w.setup.Command == "" {
		return err
	}
	return w.runSetup(ctx)
}

// reclaim takes the work tree back from whatever ran in it.
func (w *Workspace) reclaim(ctx context.Context, head string) error {
	if err := w.Unlock(); err != nil {
		return err
	}
	if err := w.Detach(ctx, head); err != nil {
		return err
	}
	if w.tree == "" || w.IndexIntact() {
		return nil
	}
	return w.MendIndex(ctx, w.tree, w.belongsInNoCommit)
}

// IndexIntact reports whether the index is as Sluice last wrote it.
func (w *Workspace) IndexIntact() bool {
	now := w.statIndex() // git replaces the file at each write
	return now != nil && w.index != nil && os.SameFile(now, w.index) && stampOf(now) == stampOf(w.index)
}

func (w *Workspace) holds(tree string) { w.tree, w.index = tree, w.statIndex() }

func (w *Workspace) statIndex() fs.FileInfo {
	info, _ := os.Stat(filepath.Join(w.GitDir, "index"))
	return info
}

func (w *Workspace) belongsInNoCommit(file string) bool {
	return git.IsScratch(file) || w.made.has(file)
}

// Locate returns paths by which an agent in the workspace finds documents of
// the user's. One that is not committed is only in the user's tree.
func (w *Workspace) Locate(documents []string) []string {
	located := slices.Clone(documents)
	for i, document := range documents {
		if !filepath.IsAbs(document) && !exists(filepath.Join(w.Root, document)) {
			located[i] = filepath.Join(w.user.Root, document)
		}
	}
	return located
}
