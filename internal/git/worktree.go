package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/sluice/sluice/internal/proc"
)

// Worktree is a work tree of Sluice's own. Its HEAD is always detached, so
// nothing done in it moves a branch.
type Worktree struct {
	Repo
	index string       // "" for its own
	inUse *flock.Flock // held by the process that made it
}

const noHooks = "core.hooksPath=" + os.DevNull

// AddWorktree makes an empty work tree at dir, with commit as its HEAD.
func (r *Repo) AddWorktree(ctx context.Context, dir, commit string) (*Worktree, error) {
	// One that is half made breaks git's commands in every other.
	if err := r.finish(ctx, "-c", noHooks, "worktree", "add", "-q", "--force", "--detach", "--no-checkout", dir, commit); err != nil {
		return nil, err
	}
	added, err := Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	w := &Worktree{Repo: *added, inUse: flock.New(filepath.Join(added.GitDir, useLock))}
	_ = w.inUse.Lock() // a file system with no locks runs no sprint either
	// A sparse checkout is inherited, and would hide files from the gates.
	return w, errors.Join(os.RemoveAll(filepath.Join(w.GitDir, "info", "sparse-checkout")),
		os.WriteFile(filepath.Join(w.GitDir, ownMark), nil, 0o666))
}

// These files are in the git directory of each [Worktree]. The lock is taken
// before the mark is made, so one that is marked and not locked has no owner.
const (
	ownMark = "sluice-worktree"
	useLock = "sluice-worktree.lock"
)

func isOrphan(gitDir string) bool {
	if _, err := os.Stat(filepath.Join(gitDir, ownMark)); err != nil {
		return false
	}
	probe := flock.New(filepath.Join(gitDir, useLock))
	defer probe.Close()
	free, _ := probe.TryRLock()
	return free
}

// LeftWorktrees returns the work trees whose root is under dir, and any other
// that [Repo.AddWorktree] made for a process that has since died.
func (r *Repo) LeftWorktrees(dir string) []*Worktree {
	var left []*Worktree
	entries, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees"))
	for _, entry := range entries {
		gitDir := filepath.Join(r.CommonDir, "worktrees", entry.Name())
		link, err := os.ReadFile(filepath.Join(gitDir, "gitdir"))
		if err != nil {
			continue
		}
		root := filepath.Dir(strings.TrimSuffix(string(link), "\n"))
		if !filepath.IsAbs(root) {
			root = filepath.Join(gitDir, root)
		}
		if isWithin(filepath.ToSlash(root), filepath.ToSlash(dir)) || isOrphan(gitDir) {
			left = append(left, &Worktree{Root: root, GitDir: gitDir, CommonDir: r.CommonDir})
		}
	}
	return left
}

// Remove deletes the work tree and git's record of it. `git worktree prune`
// would also drop the user's own, where one is on a disk that is not mounted.
func (w *Worktree) Remove() (err error) {
	// A copy of a repository has the records of the original's work trees.
	if now, notOne := openAt(w.Root); notOne != nil || now.CommonDir == w.CommonDir {
		err = RemoveAll(w.Root)
	}
	trash := w.StoreDir("removed-worktree-" + filepath.Base(w.GitDir))
	err = errors.Join(err, RemoveAll(trash), os.MkdirAll(w.StoreDir(), 0o777))
	if w.inUse != nil {
		_ = w.inUse.Close() // Windows moves no folder with an open file
	}
	if failure := os.Rename(w.GitDir, trash); !errors.Is(failure, fs.ErrNotExist) {
		err = errors.Join(err, failure)
	}
	return errors.Join(err, RemoveAll(trash))
}

// RemoveAll is [os.RemoveAll], also for folders that were made read-only.
func RemoveAll(path string) error {
	if err := os.RemoveAll(path); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	_ = filepath.WalkDir(path, func(dir string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(dir, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}

// CheckedOutAt returns the root of the work tree that is on branch, or "".
func (r *Repo) CheckedOutAt(ctx context.Context, branch string) (string, error) {
	ref := "refs/heads/" + branch
	out, err := r.Run(ctx, "for-each-ref", "--format=%(refname)%00%(worktreepath)%00", ref)
	if name, rest, _ := strings.Cut(out, "\x00"); name == ref {
		root, _, _ := strings.Cut(rest, "\x00")
		return root, err
	}
	return "", err
}

// git runs a command that can reach no other repository, whatever became of
// the .git file, and that believes no shortcut about what is on the disk.
func (w *Worktree) git(ctx context.Context, stdin string, args ...string) (string, error) {
	settings := []string{"--git-dir=" + w.GitDir, "--work-tree=" + w.Root}
	for _, setting := range []string{
		noHooks, "core.sparseCheckout=false", "core.fsmonitor=false", "core.ignoreStat=false", "core.splitIndex=false",
		"core.checkStat=default", "core.trustCtime=true", "core.safecrlf=false", "submodule.recurse=false", "rerere.enabled=false",
	} {
		settings = append(settings, "-c", setting)
	}
	call := Call{Args: slices.Concat(settings, args), Env: []string{"GIT_LITERAL_PATHSPECS=0"}}
	if w.index != "" {
		call.Env = append(call.Env, "GIT_INDEX_FILE="+w.index)
	}
	if stdin != "" {
		call.Stdin = strings.NewReader(stdin)
	}
	out, err := w.Output(ctx, call)
	if cause := errors.Unwrap(err); cause != nil {
		err = fmt.Errorf("git %s in %s: %w", args[0], w.Root, cause)
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// List returns the records that `git ls-files` prints for args.
func (w *Worktree) List(ctx context.Context, args ...string) ([]string, error) {
	out, err := w.git(ctx, "", append([]string{"ls-files", "-z"}, args...)...)
	return splitRecords([]byte(out)), err
}

// Detach points HEAD at commit, and leaves the index and the files alone.
func (w *Worktree) Detach(ctx context.Context, commit string) error {
	if w.IsAt(commit) {
		return nil
	}
	_, err := w.git(ctx, "", "update-ref", "--no-deref", "HEAD", commit)
	return err
}

// IsAt reports whether HEAD is surely detached at commit.
func (w *Worktree) IsAt(commit string) bool {
	head, _ := os.ReadFile(filepath.Join(w.GitDir, "HEAD"))
	return string(head) == commit+"\n"
}

// Load makes the index and the tracked files those of tree.
func (w *Worktree) Load(ctx context.Context, tree string) error {
	_, err := w.git(ctx, "", "read-tree", "--reset", "-u", tree)
	return err
}

// MatchesIndex reports whether the tracked files are surely as the index has
// them. In a large tree it costs a fraction of [Worktree.Load].
func (w *Worktree) MatchesIndex(ctx context.Context) bool {
	_, err := w.git(ctx, "", "diff-files", "--quiet", "--ignore-submodules=all")
	return err == nil
}

// Rewrite writes files from the index, even where git takes them to be up to date.
func (w *Worktree) Rewrite(ctx context.Context, files []string) error {
	root, err := os.OpenRoot(w.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range files {
		_ = root.Remove(file) // git replaces whatever is still in the way
	}
	_, err = w.git(ctx, strings.Join(files, "\x00"), "checkout-index", "--force", "--index", "-z", "--stdin")
	return err
}

// Unstage makes the index that of HEAD. New files stay known to it, without their content.
func (w *Worktree) Unstage(ctx context.Context) error {
	_, err := w.git(ctx, "", "reset", "-q", "--intent-to-add")
	return err
}

// finish runs a command that must not be cut off.
func (r *Repo) finish(ctx context.Context, args ...string) error {
	return proc.Finish(ctx, proc.Cmd{Args: append([]string{"git"}, args...), Dir: r.Root})
}
