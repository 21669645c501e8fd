// Package git asks the git program about a repository. It never writes the
// user's index or stash, and no variable left by a hook can misdirect it.
package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/proc"
)

// Repo is one work tree of a repository. Its paths are absolute and hold no
// symbolic link.
type Repo struct {
	Root      string
	GitDir    string // this work tree's own
	CommonDir string // shared by all work trees
}

// Open finds the work tree that holds dir; "" is the current folder. It reads
// the .git entry itself, since starting git costs as much as a whole answer
// from a receipt.
func Open(_ context.Context, dir string) (*Repo, error) {
	start, err := filepath.Abs(dir)
	if err == nil {
		start, err = filepath.EvalSymlinks(start)
	}
	if err != nil {
		return nil, fault.Usage("cannot work in %q: %w", dir, err).WithFix("Run it from a folder of the repository.")
	}
	ceilings := filepath.SplitList(os.Getenv("GIT_CEILING_DIRECTORIES"))
	for root := start; ; {
		if _, err := os.Lstat(filepath.Join(root, ".git")); err == nil {
			return openAt(root)
		}
		parent := filepath.Dir(root)
		if parent == root || slices.Contains(ceilings, parent) {
			return nil, fault.Usage("%s is not in a git repository", start).
				WithFix("Change to the project's folder, or run `git init` there.")
		}
		root = parent
	}
}

func openAt(root string) (*Repo, error) {
	gitDir, err := filepath.EvalSymlinks(filepath.Join(root, ".git"))
	if link, readErr := os.ReadFile(gitDir); readErr == nil {
		gitDir, err = follow(root, strings.TrimPrefix(string(link), "gitdir: "))
	}
	if err == nil {
		_, err = os.Lstat(filepath.Join(gitDir, "HEAD"))
	}
	commonDir := gitDir
	if link, readErr := os.ReadFile(filepath.Join(gitDir, "commondir")); err == nil && readErr == nil {
		commonDir, err = follow(gitDir, string(link))
	}
	if err != nil {
		return nil, fault.Usage("%s does not lead to a git repository: %w", filepath.Join(root, ".git"), err).
			WithFix("Run `git status` there to see what git makes of it; `git worktree repair` mends a moved work tree.")
	}
	return &Repo{Root: root, GitDir: gitDir, CommonDir: commonDir}, nil
}

func follow(from, link string) (string, error) {
	if link = strings.TrimRight(link, "\r\n"); !filepath.IsAbs(link) {
		link = filepath.Join(from, link)
	}
	return filepath.EvalSymlinks(link)
}

// Call is a git command that needs more than arguments.
type Call struct {
	Args  []string
	Env   []string // added to [proc.Environ]
	Stdin io.Reader
}

// Output runs call at the root of the work tree and returns all that it
// printed. [proc.ExitCode] gives the exit code in an error.
func (r *Repo) Output(ctx context.Context, call Call) ([]byte, error) {
	out, err := proc.Output(ctx, proc.Cmd{
		Args:         append([]string{"git"}, call.Args...),
		Dir:          r.Root,
		Env:          append(append(proc.Environ(), "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0"), call.Env...),
		Stdin:        call.Stdin,
		SpareDaemons: true,
	})
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, fault.Broke("git is not on PATH").WithFix("Install git.")
	case err != nil:
		return out, fmt.Errorf("git %s: %w", proc.Quote(call.Args[:min(len(call.Args), 6)]...), err)
	}
	return out, nil
}

// Run runs git with args and returns its output, less the last newline.
func (r *Repo) Run(ctx context.Context, args ...string) (string, error) {
	out, err := r.Output(ctx, Call{Args: args})
	return strings.TrimSuffix(string(out), "\n"), err
}

// Paths runs a git command that was given -z, and returns its records.
func (r *Repo) Paths(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.Output(ctx, Call{Args: args})
	return splitRecords(out), err
}

func splitRecords(out []byte) []string {
	if len(out) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}
