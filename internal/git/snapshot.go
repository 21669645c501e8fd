package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Snapshot stages every file that git does not ignore, less the new ones that
// leave picks, and returns the tree.
func (w *Worktree) Snapshot(ctx context.Context, leave func(file string) bool) (string, error) {
	if _, err := w.git(ctx, "", "add", "--update"); err != nil {
		return "", err
	}
	added, err := w.newFiles(ctx, leave)
	if err == nil {
		err = w.updateIndex(ctx, added, "--add", "--replace")
	}
	if err != nil {
		return "", err
	}
	return w.git(ctx, "", "write-tree")
}

// newFiles lists untracked files. A repository that was made inside the tree
// becomes a plain folder, since a commit would hold none of its files.
func (w *Worktree) newFiles(ctx context.Context, leave func(string) bool) ([]string, error) {
	for {
		files, err := w.List(ctx, "--others", "--exclude-standard")
		if err != nil {
			return nil, err
		}
		files = slices.DeleteFunc(files, func(file string) bool { return leave(strings.TrimSuffix(file, "/")) })
		nested := slices.IndexFunc(files, func(file string) bool { return strings.HasSuffix(file, "/") })
		if nested < 0 {
			return files, nil
		}
		if err := RemoveAll(filepath.Join(w.Root, files[nested], ".git")); err != nil {
			return nil, err
		}
	}
}

func (w *Worktree) updateIndex(ctx context.Context, files []string, flags ...string) error {
	if len(files) == 0 {
		return nil
	}
	_, err := w.git(ctx, strings.Join(files, "\x00")+"\x00", slices.Concat([]string{"update-index"}, flags, []string{"-z", "--stdin"})...)
	return err
}

// Unlock undoes what would keep git from working here after another program
// had the tree: a lost .git file, stale locks, a merge or rebase left halfway.
func (w *Worktree) Unlock() error {
	var errs []error
	link, want := filepath.Join(w.Root, ".git"), "gitdir: "+filepath.ToSlash(w.GitDir)+"\n"
	if have, _ := os.ReadFile(link); string(have) != want {
		errs = append(errs, RemoveAll(link), os.MkdirAll(w.Root, 0o777), os.WriteFile(link, []byte(want), 0o666))
	}
	for _, name := range []string{
		"index.lock", "HEAD.lock", "MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "CHERRY_PICK_HEAD", "REVERT_HEAD",
		"rebase-merge", "rebase-apply", "sequencer",
	} {
		errs = append(errs, os.RemoveAll(filepath.Join(w.GitDir, name)))
	}
	return errors.Join(errs...)
}

// MendIndex makes an index that another program wrote fit for a snapshot: no
// entry hides its file's changes, and those that leave picks are as in tree.
func (w *Worktree) MendIndex(ctx context.Context, tree string, leave func(file string) bool) error {
	entries, err := w.List(ctx, "-v")
	if err != nil || len(entries) == 0 {
		if err := os.RemoveAll(filepath.Join(w.GitDir, "index")); err != nil {
			return err
		}
		_, err = w.git(ctx, "", "read-tree", tree)
		return err
	}
	var hidden, unwanted []string
	for _, entry := range entries {
		tag, file, _ := strings.Cut(entry, " ")
		if tag != "H" && tag != "M" {
			hidden = append(hidden, file)
		}
		if leave(file) {
			unwanted = append(unwanted, file)
		}
	}
	return errors.Join(w.updateIndex(ctx, hidden, "--no-assume-unchanged"), w.updateIndex(ctx, hidden, "--no-skip-worktree"),
		w.resetEntries(ctx, tree, unwanted))
}

// resetEntries makes the index hold files as tree does.
func (w *Worktree) resetEntries(ctx context.Context, tree string, files []string) error {
	if len(files) == 0 {
		return nil
	}
	specs := ":(literal)" + strings.Join(files, "\x00:(literal)")
	_, err := w.git(ctx, specs, "reset", "-q", "--pathspec-from-file=-", "--pathspec-file-nul", tree)
	return err
}

// Overlay returns the tree that is base with the given files as from has them,
// or lacks them. It changes the index alone.
func (w *Worktree) Overlay(ctx context.Context, base, from string, files []string) (string, error) {
	if _, err := w.git(ctx, "", "read-tree", "--reset", base); err != nil {
		return "", err
	}
	if err := w.resetEntries(ctx, from, files); err != nil {
		return "", err
	}
	return w.git(ctx, "", "write-tree")
}

// WorkingTree returns the tree of the user's files as they are, untracked ones
// included. It goes through an index of its own.
func (r *Repo) WorkingTree(ctx context.Context) (string, error) {
	dir, err := os.MkdirTemp("", "sluice-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	// The entries of the user's index come without what git believes of their files.
	entries, err := r.Output(ctx, Call{Args: []string{"ls-files", "-z", "--stage"}})
	if err != nil {
		return "", err
	}
	view := &Worktree{Repo: *r, index: filepath.Join(dir, "index")}
	if _, err := view.git(ctx, string(entries), "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	if _, err := view.git(ctx, "", "add", "--update"); err != nil {
		return "", err
	}
	added, err := view.List(ctx, "--others", "--exclude-standard")
	if err != nil {
		return "", err
	}
	added = slices.DeleteFunc(added, func(file string) bool { return IsScratch(file) || strings.HasSuffix(file, "/") })
	if err := view.updateIndex(ctx, added, "--add", "--replace"); err != nil {
		return "", err
	}
	return view.git(ctx, "", "write-tree")
}
