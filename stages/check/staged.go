package check

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/workspace"
	"github.com/sluice/sluice/receipts"
)

// lightOnStaged checks in place where the disk has just what is staged, and
// otherwise in a workspace. It stashes nothing.
func lightOnStaged(ctx context.Context, o Options) (result *Result, err error) {
	o.Staged = false
	repo, err := git.Open(ctx, o.Dir)
	if err != nil {
		return nil, err
	}
	staged, onDisk, err := repo.Staged(ctx)
	if err != nil {
		return nil, err
	}
	if onDisk {
		return Light(ctx, o)
	}
	head, err := repo.Resolve(ctx, "HEAD")
	if err == nil && head == "" {
		head, err = repo.EmptyCommit(ctx)
	}
	if err != nil {
		return nil, err
	}
	tree, err := receipts.Scan(ctx, repo)
	if err != nil {
		return nil, err
	}
	tree.Save()
	if o.LogDir == "" {
		o.LogDir = logDir(repo, newRunID())
		defer func() { _, _ = trimLogs(repo, 0) }()
	}
	err = workspace.Borrow(ctx, repo, workspace.Setup{}, head, staged, func(w *workspace.Workspace) error {
		if err := lendIgnored(tree, repo.Root, w.Root); err != nil {
			return err
		}
		o.Dir = w.Root
		result, err = Light(ctx, o)
		return err
	})
	return result, err
}

// maxLentBytes bounds the ignored files that are copied for one staged check.
const maxLentBytes = 256 << 20

// lendIgnored gives a workspace the ignored files that checks in the user's
// tree would have. Installed dependencies are linked, for their size; the rest
// is copied, since Go embeds no link.
func lendIgnored(tree *receipts.Tree, from, to string) error {
	var linkErr error
	enter := func(dir string) bool {
		switch path.Base(dir) {
		case "node_modules", ".venv", "venv", "target", ".direnv", ".cache":
			linkErr = errors.Join(linkErr, linkEntries(filepath.Join(from, dir), filepath.Join(to, dir)))
			return false
		}
		return true
	}
	budget := int64(maxLentBytes)
	err := tree.WalkIgnored(enter, func(name string) error {
		source, target := filepath.Join(from, name), filepath.Join(to, name)
		info, err := os.Lstat(source)
		if err != nil || exists(target) || os.MkdirAll(filepath.Dir(target), 0o777) != nil {
			return nil //nolint:nilerr // it is gone, or the staged tree has its place
		}
		if !info.Mode().IsRegular() || info.Size() > budget/8 && !strings.HasSuffix(name, ".go") {
			return os.Symlink(source, target)
		}
		budget -= info.Size()
		return copyFile(source, target, info.Mode())
	})
	return errors.Join(err, linkErr)
}

// linkEntries makes a real folder, as ignore rules expect, of links.
func linkEntries(from, to string) error {
	if exists(to) {
		return nil
	}
	entries, _ := os.ReadDir(from)
	err := os.MkdirAll(to, 0o777)
	for _, entry := range entries {
		err = errors.Join(err, os.Symlink(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())))
	}
	return err
}

func copyFile(from, to string, mode os.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return nil // a check could not read it either
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
