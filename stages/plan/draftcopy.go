package plan

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/sluice/sluice/internal/git"
)

// copyRepository makes at dir a repository with the history and the files of
// repo, uncommitted ones included, and the extra files even if they are ignored.
//
// A worktree would share the user's refs, stash, configuration and hooks. The
// copy shares nothing that git writes to, and has no remote to push to.
func copyRepository(ctx context.Context, repo *git.Repo, dir string, extra []string) error {
	if _, err := repo.Run(ctx, "clone", "-q", "--shared", "--no-checkout", "--template=", "--origin=origin", "--", repo.Root, dir); err != nil {
		return err
	}
	files, err := repo.Paths(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	files = append(files, extra...)
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		if file = filepath.FromSlash(file); !filepath.IsLocal(file) {
			continue
		}
		if err := errors.Join(ctx.Err(), copyFile(repo.Root, dir, file)); err != nil {
			return err
		}
	}
	clone, err := git.Open(ctx, dir)
	if err != nil {
		return err
	}
	for _, args := range [][]string{{"remote", "remove", "origin"}, {"reset", "-q"}} {
		if _, err := clone.Run(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

// copyFile copies a link as the file that it leads to, so that no write can
// follow it out of the copy. It leaves out what is not a file, or is too large
// to be source.
func copyFile(from, to, file string) error {
	info, err := os.Stat(filepath.Join(from, file))
	if readable := err == nil && info.Mode().IsRegular() && info.Size() <= MaxFileBytes; !readable {
		return nil
	}
	in, err := os.Open(filepath.Join(from, file))
	if errors.Is(err, fs.ErrPermission) {
		return nil
	} else if err != nil {
		return err
	}
	defer in.Close()
	target := filepath.Join(to, file)
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode().Perm()|0o200)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
