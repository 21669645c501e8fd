package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/proc"
)

// Commit is what Sluice needs to know of a commit.
type Commit struct {
	ID, Tree string
	Parents  []string
	Message  string
}

// ReadCommit returns the commit that rev names.
func (r *Repo) ReadCommit(ctx context.Context, rev string) (Commit, error) {
	out, err := r.Run(ctx, "rev-list", "-1", "--format=%x00%H%x00%T%x00%P%x00%B", "--end-of-options", rev, "--")
	fields := strings.SplitN(out, "\x00", 5)
	if err != nil || len(fields) < 5 {
		return Commit{}, fmt.Errorf("reading the commit %s: %w", rev, err)
	}
	return Commit{ID: fields[1], Tree: fields[2], Parents: strings.Fields(fields[3]), Message: fields[4]}, nil
}

// RequireIdentity fails, with the fix, where git would refuse to commit.
func (r *Repo) RequireIdentity(ctx context.Context) error {
	for _, role := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		if _, err := r.Run(ctx, "var", role); proc.ExitCode(err) > 0 {
			return fault.Usage("git does not know whose name to put on commits").
				WithFix("Set one with `git config user.name NAME` and `git config user.email ADDRESS`.")
		} else if err != nil {
			return err
		}
	}
	return nil
}

// Keepsake makes a commit that only keeps tree: no hook sees it, and it is not signed.
func (r *Repo) Keepsake(ctx context.Context, tree, parent, message string) (string, error) {
	return r.commitTree(ctx, message, "--no-gpg-sign", "-p", parent, tree)
}

// CommitTree makes a commit of exactly tree, signed if the user's commits are.
func (r *Repo) CommitTree(ctx context.Context, tree, message string, parents ...string) (string, error) {
	args := []string{tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	sign, err := r.optional(ctx, "config", "--type=bool", "commit.gpgSign")
	if err != nil {
		return "", err
	}
	if sign == "true" {
		args = append(args, "--gpg-sign")
	}
	return r.commitTree(ctx, message, args...)
}

func (r *Repo) commitTree(ctx context.Context, message string, args ...string) (string, error) {
	out, err := r.Output(ctx, Call{Args: append([]string{"commit-tree"}, args...), Stdin: strings.NewReader(strings.TrimSpace(message) + "\n")})
	return strings.TrimSpace(string(out)), err
}

// HooksDir returns the folder of the repository's hooks, or "" if it surely has
// no hook, neither there nor in its configuration.
func (r *Repo) HooksDir(ctx context.Context) (string, error) {
	dir, err := r.Run(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	if err != nil {
		return "", err
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) ||
		slices.ContainsFunc(entries, func(e os.DirEntry) bool { return filepath.Ext(e.Name()) != ".sample" }) {
		return dir, nil
	}
	// With either of the last two, another work tree can have hooks of its own.
	const keys = `^(hook\.|includeif\.|extensions\.worktreeconfig)`
	if configured, err := r.optional(ctx, "config", "--get-regexp", keys); err != nil || configured != "" {
		return dir, err
	}
	return "", nil
}

// hookTimeout keeps a hook that waits for a person from holding up a sprint.
const hookTimeout = 30 * time.Minute

// CommitThroughHooks commits the index as a person would, with the hooks of the
// given folder, and sends what they print to output. They may have changed
// anything about the commit, which is at HEAD.
func (w *Worktree) CommitThroughHooks(ctx context.Context, hooks, message string, output io.Writer) error {
	args := []string{"git", "--git-dir=" + w.GitDir, "-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	if hooks != filepath.Join(w.CommonDir, "hooks") {
		args = append(args, "-c", "core.hooksPath="+hooks)
	}
	return proc.Run(ctx, proc.Cmd{
		Args: append(args, "commit", "-q", "--allow-empty", "--cleanup=whitespace", "-F", "-"),
		Dir:  w.Root, Stdin: strings.NewReader(message), Stdout: output, Stderr: output, Timeout: hookTimeout,
	})
}

// SetRef points one of Sluice's own refs at commit.
func (r *Repo) SetRef(ctx context.Context, ref, commit string) error {
	// Only a run that was killed can have left a lock on it.
	if err := os.Remove(filepath.Join(r.CommonDir, ref+".lock")); errors.Is(err, os.ErrPermission) {
		return err
	}
	_, err := r.Run(ctx, "-c", noHooks, "update-ref", ref, commit)
	return err
}

// MoveBranch moves a branch that is not checked out, provided that it is at
// old; "" means that it must not exist.
func (r *Repo) MoveBranch(ctx context.Context, branch, commit, old, reason string) error {
	return r.finish(ctx, "update-ref", "--create-reflog", "-m", ownMove+reason, "refs/heads/"+branch, commit, old)
}

// ownMove starts the reflog's entry for each [Repo.MoveBranch].
const ownMove = "sluice: "

// RestoreBranch puts a branch back where [Repo.MoveBranch] last left it.
func (r *Repo) RestoreBranch(ctx context.Context, branch string) error {
	ref := "refs/heads/" + branch
	commit, err := r.Run(ctx, "log", "--walk-reflogs", "-1", "--no-show-signature", "--format=%H", "--grep-reflog=^"+ownMove, ref, "--")
	if err != nil || commit == "" {
		return err
	}
	return r.finish(ctx, "update-ref", "-m", ownMove+"restore", ref, commit)
}

// Trail is where the HEAD of a work tree has been.
type Trail struct{ Commits, Branches []string }

// Trail returns where HEAD went from start, since [Worktree.ForgetTrail]. Where
// git keeps no reflog in a file, it knows only the branch that HEAD is on.
func (w *Worktree) Trail(ctx context.Context, start string) (trail Trail, err error) {
	log, _ := os.ReadFile(filepath.Join(w.GitDir, "logs", "HEAD"))
	for line := range strings.Lines(string(log)) {
		entry, reason, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(entry); len(fields) > 1 && fields[1] != start {
			trail.Commits = append(trail.Commits, fields[1])
		}
		if move, ok := strings.CutPrefix(reason, "checkout: moving from "); ok {
			left, _, _ := strings.Cut(move, " ")
			trail.Branches = append(trail.Branches, left)
		}
	}
	if w.IsAt(start) {
		return trail, nil
	}
	if err := w.Unlock(); err != nil {
		return trail, err
	}
	here, err := w.Branch(ctx)
	trail.Branches = append(trail.Branches, here)
	return trail, err
}

// ForgetTrail starts the [Trail] anew.
func (w *Worktree) ForgetTrail() error { return os.RemoveAll(filepath.Join(w.GitDir, "logs", "HEAD")) }

// MayHaveMoved reports whether what left the trail may have put branch where it is.
func (r *Repo) MayHaveMoved(ctx context.Context, trail Trail, branch string) (bool, error) {
	if visited := slices.Contains(trail.Branches, branch); visited || len(trail.Commits) == 0 {
		return visited, nil
	}
	at, err := r.Resolve(ctx, "refs/heads/"+branch)
	return slices.Contains(trail.Commits, at), err
}

// IsAncestor reports whether commit a is b or comes before it.
func (r *Repo) IsAncestor(ctx context.Context, a, b string) (bool, error) {
	if a == b {
		return true, nil
	}
	_, err := r.Run(ctx, "merge-base", "--is-ancestor", a, b)
	if proc.ExitCode(err) == 1 {
		return false, nil
	}
	return err == nil, err
}

// RefWord returns text as one component of a ref or a file name. Distinct texts
// give distinct words, and a plain id such as STORY-1.2 stays as it is.
func RefWord(text string) string {
	const longest = 60
	word := strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r == '-' || r == '_' || r == '.' {
			return r
		}
		return '_'
	}, text)
	if word == text && word != "" && len(word) <= longest && !strings.Contains("."+word+".", "..") && !strings.HasSuffix(word, ".lock") {
		return word
	}
	return fmt.Sprintf("%s-%.4x", strings.ReplaceAll(word[:min(len(word), longest)], ".", "_"), sha256.Sum256([]byte(text)))
}
