package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/sluice/sluice/internal/git"
)

// Borrow lends do one workspace that holds tree, with head as its HEAD, for a
// hook or a review that must judge what is not on the disk, also while a sprint
// runs. It is in the same place each time, if that is free, since Go's build
// cache goes by paths.
func Borrow(ctx context.Context, user *git.Repo, setup Setup, head, tree string, do func(*Workspace) error) error {
	pool, release := hookPool(user, setup)
	defer release()
	if pool == nil {
		var err error
		if pool, err = tempPool(user, setup); err != nil {
			return err
		}
	}
	return errors.Join(pool.With(ctx, head, tree, do), pool.Close())
}

// hookPool returns nil where the place is taken, or cannot be made.
func hookPool(user *git.Repo, setup Setup) (pool *Pool, release func()) {
	lock := flock.New(user.LocalDir("hook-workspace.lock"))
	release = func() { _ = lock.Close() }
	cache, err := os.UserCacheDir()
	dir := filepath.Join(cache, "sluice", fmt.Sprintf("hook-%.6x", sha256.Sum256([]byte(user.GitDir))))
	if err != nil || !outside(user.Root, cache) || errors.Join(os.MkdirAll(user.LocalDir(), 0o777), os.MkdirAll(dir, 0o700)) != nil {
		return nil, release
	}
	if locked, _ := lock.TryLock(); !locked {
		return nil, release
	}
	if pool, err = poolAt(user, dir, setup); err != nil {
		return nil, release
	}
	for _, left := range user.LeftWorktrees(pool.dir) {
		if !outside(pool.dir, left.Root) { // a killed sprint's has work to be saved
			_ = left.Remove() // if it stays, Take says so
		}
	}
	_ = git.RemoveAll(filepath.Join(pool.dir, "1"))
	return pool, release
}
