package bench

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/sluice/sluice/internal/proc"
)

// stock times the built-ins on a real repository against Go's own commands
// with warm caches: in a clone that has passed, and in new work trees of it.
func (s *session) stock(ctx context.Context) error {
	repo, err := filepath.Abs(s.Repo)
	if err != nil {
		return err
	}
	clone := filepath.Join(s.scratch, "stock")
	if err := s.do(ctx, s.scratch, "git", "clone", "-q", "--", repo, clone); err != nil {
		return err
	}
	// Each timing of the third gets a work tree that Sluice has never seen.
	fresh := filepath.Join(s.scratch, "stock-worktree")
	newWorktree := func() error {
		return s.do(ctx, clone, proc.Shell(fmt.Sprintf("rm -rf %[1]s; git worktree prune; git worktree add -q --detach %[1]s", proc.Quote(fresh)))...)
	}
	t, err := race(ctx, s.runs(11),
		contender{dir: clone, args: proc.Shell("gofmt -l . && go vet ./... && go test ./...")},
		contender{dir: clone, args: []string{s.sluice, "check:full"}},
		contender{dir: fresh, args: []string{s.sluice, "check:full"}, before: newWorktree},
	)
	if err != nil {
		return err
	}
	s.heading("The built-ins, nothing changed", "Repository", "Stock, warm", "`check:full`", "Gain", "First run in a new work tree", "Gain")
	s.row(filepath.Base(repo), t[0].String(), t[1].String(), ratio(t[0], t[1]), t[2].String(), ratio(t[0], t[2]))
	return nil
}
