package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/fault"
)

// Staged returns the tree that a commit would now get, and whether the files
// that git does not ignore are just those of it. Under a commit hook, that is
// the tree of the hook's own index. It works on a copy, so the index is not written.
func (r *Repo) Staged(ctx context.Context) (tree string, onDisk bool, err error) {
	dir, err := os.MkdirTemp("", "sluice-index-")
	if err != nil {
		return "", false, err
	}
	defer os.RemoveAll(dir)
	index := filepath.Join(dir, "index")
	if err := copyIndex(r.indexInUse(), index); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", false, err
	}
	ask := func(args ...string) ([]byte, error) {
		return r.Output(ctx, Call{Args: append([]string{"-c", noHooks}, args...), Env: []string{"GIT_INDEX_FILE=" + index}})
	}
	out, err := ask("ls-files", "-z", "-v")
	if err != nil {
		return "", false, err
	}
	entries := splitRecords(out)
	if i := slices.IndexFunc(entries, func(e string) bool { return e[0] == 'M' }); i >= 0 {
		return "", false, fault.Usage("%s has a conflict, so there is no staged tree", entries[i][2:]).WithFix("Resolve it, and `git add` the file.")
	}
	id, err := ask("write-tree")
	if err != nil {
		return "", false, err
	}
	out, err = ask("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
	// Git does not look at a file that is marked assume-unchanged or skip-worktree.
	onDisk = !slices.ContainsFunc(entries, func(e string) bool { return e[0] != 'H' }) &&
		!slices.ContainsFunc(splitRecords(out), func(e string) bool { return e[1] != ' ' && !IsScratch(e[3:]) })
	return strings.TrimSpace(string(id)), onDisk, err
}

// indexInUse honours GIT_INDEX_FILE, which `git commit -a` gives its hooks.
func (r *Repo) indexInUse() string {
	if named := os.Getenv("GIT_INDEX_FILE"); named != "" {
		if !filepath.IsAbs(named) {
			named = filepath.Join(r.Root, named)
		}
		return named
	}
	return filepath.Join(r.GitDir, "index")
}

// copyIndex keeps the time, by which git knows which entries it must look at again.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// EmptyCommit makes a commit with no file and no parent, to stand in for a HEAD
// that is not born yet. No ref points at it.
func (r *Repo) EmptyCommit(ctx context.Context) (string, error) {
	tree, err := r.Run(ctx, "mktree")
	if err != nil {
		return "", err
	}
	return r.Run(ctx, "-c", "user.name=Sluice", "-c", "user.email=", "commit-tree", "--no-gpg-sign", "-m", "empty", tree)
}
