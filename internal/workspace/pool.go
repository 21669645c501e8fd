// Package workspace gives a sprint places to work outside the user's tree, and
// promises that what is in one is exactly a git tree, plus what the configured
// setup makes of it. So what passes there passes in a fresh clone.
package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
)

// Pool hands out workspaces and takes them back for reuse, since a new one
// costs a whole checkout. Only the holder of the sprint lock may have one.
type Pool struct {
	user  *git.Repo
	dir   string
	setup Setup

	mu        sync.Mutex
	all, idle []*Workspace
}

// NewPool returns a pool for the user's repository. It leaves alone what an
// earlier run left; see [Pool.Leftover].
func NewPool(user *git.Repo, setup Setup) (*Pool, error) {
	// The same place each time keeps caches warm that key on paths, as Go's does.
	name := fmt.Sprintf("work-%.6x", sha256.Sum256([]byte(user.CommonDir)))
	if cache, err := os.UserCacheDir(); err == nil && outside(user.Root, cache) {
		dir := filepath.Join(cache, "sluice", name)
		if os.MkdirAll(dir, 0o700) == nil {
			return poolAt(user, dir, setup)
		}
	}
	return tempPool(user, setup)
}

// tempPool returns a pool in a new place, where the usual one cannot be had.
func tempPool(user *git.Repo, setup Setup) (*Pool, error) {
	for _, temp := range []string{os.TempDir(), "/tmp"} {
		if outside(user.Root, temp) {
			if dir, err := os.MkdirTemp(temp, "sluice-work-"); err == nil {
				return poolAt(user, dir, setup)
			}
		}
	}
	return nil, fault.Broke("there is no folder outside the repository to work in").WithFix("Point TMPDIR at one that can be written.")
}

func poolAt(user *git.Repo, dir string, setup Setup) (*Pool, error) {
	dir, err := filepath.EvalSymlinks(dir)
	return &Pool{user: user, dir: dir, setup: setup}, err
}

func outside(root, path string) bool {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	rel, err := filepath.Rel(root, path)
	return err != nil || !filepath.IsLocal(rel)
}

// Leftover returns the workspace that a killed run left at root, or nil.
func (p *Pool) Leftover(root string) *Workspace {
	for _, tree := range p.user.LeftWorktrees(p.dir) {
		if _, err := os.Stat(root); err == nil && tree.Root == root {
			return &Workspace{Worktree: tree, user: p.user}
		}
	}
	return nil
}

// Take returns a workspace that is ready for [Workspace.Checkout]. A new one
// needs some commit to start from.
func (p *Pool) Take(ctx context.Context, commit string) (*Workspace, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		w := p.idle[last]
		p.idle = p.idle[:last]
		return w, nil
	}
	w := &Workspace{user: p.user, mirror: filepath.Join(p.dir, strconv.Itoa(len(p.all)+1)), setup: p.setup}
	var err error
	if w.Worktree, err = p.user.AddWorktree(ctx, w.mirrored(p.user.Root), commit); err != nil {
		return nil, fmt.Errorf("making a worktree: %w", err)
	}
	p.all = append(p.all, w)
	return w, nil
}

// mirrored returns where a path of the machine lies in the workspace's mirror.
func (w *Workspace) mirrored(path string) string {
	return filepath.Join(w.mirror, strings.TrimPrefix(path, filepath.VolumeName(path)))
}

// Put takes a workspace back, in whatever state.
func (p *Pool) Put(w *Workspace) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !w.spared {
		p.idle = append(p.idle, w)
	}
}

// Spare keeps the workspace from reuse and from [Pool.Close], for work that
// could not be saved. The next run finds it as a [Pool.Leftover].
func (w *Workspace) Spare() { w.spared = true }

// ClearLeftovers removes the workspaces of earlier runs. It must come before
// the first [Pool.Take].
func (p *Pool) ClearLeftovers() error {
	var errs []error
	for _, tree := range p.user.LeftWorktrees(p.dir) {
		errs = append(errs, tree.Remove())
	}
	return errors.Join(append(errs, git.RemoveAll(p.dir), os.MkdirAll(p.dir, 0o700))...)
}

// Close removes the pool's workspaces.
func (p *Pool) Close() error {
	var errs []error
	for _, w := range p.all {
		if !w.spared {
			errs = append(errs, w.Remove(), git.RemoveAll(w.mirror))
		}
	}
	_ = os.Remove(p.dir) // unless it holds leftovers that could not be saved
	return errors.Join(errs...)
}

// With lends do a workspace that has been through [Workspace.Checkout].
func (p *Pool) With(ctx context.Context, head, tree string, do func(*Workspace) error) error {
	w, err := p.Take(ctx, head)
	if err != nil {
		return err
	}
	defer p.Put(w)
	if err := w.Checkout(ctx, head, tree); err != nil {
		return err
	}
	return do(w)
}
