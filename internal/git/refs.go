package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/sluice/sluice/internal/proc"
)

// Branch returns the branch that is checked out, or "" for a detached HEAD.
func (r *Repo) Branch(ctx context.Context) (string, error) {
	head, _ := os.ReadFile(filepath.Join(r.GitDir, "HEAD"))
	// With the reftable format, the file holds only this placeholder.
	if name, ok := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/"); ok && name != ".invalid" {
		return name, nil
	}
	ref, err := r.optional(ctx, "symbolic-ref", "-q", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/"), err
}

// Resolve returns the commit that rev names, or "" if it names none.
func (r *Repo) Resolve(ctx context.Context, rev string) (string, error) {
	return r.optional(ctx, "rev-parse", "-q", "--verify", "--end-of-options", rev+"^{commit}")
}

// MergeBase returns the best common ancestor of two commits, or "" for none.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	return r.optional(ctx, "merge-base", "--end-of-options", a, b)
}

// optional runs a command whose exit code 1 means "there is none".
func (r *Repo) optional(ctx context.Context, args ...string) (string, error) {
	out, err := r.Run(ctx, args...)
	if proc.ExitCode(err) == 1 {
		return "", nil
	}
	return out, err
}
