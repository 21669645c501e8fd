package edits

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/proc"
)

// stockCommands is what a Go programmer runs with no Sluice.
const stockCommands = `gofmt -l . || true; status=0; go vet ./... || status=1; go test ./... || status=1; exit $status`

// clone is the folder of a scratch copy.
type clone string

// verdict is how one side judged an edit.
type verdict struct {
	took   time.Duration
	failed bool
	output string

	// From the light tier's report.
	Rows  []row
	Tests struct{ Ran, Total int }
}

type row struct{ ID, State string }

func (v verdict) String() string {
	if v.failed {
		return fmt.Sprintf("failed in %.2f s", v.took.Seconds())
	}
	return fmt.Sprintf("passed in %.2f s", v.took.Seconds())
}

// excerpt returns the output from the first failed test on, in part.
func (v verdict) excerpt() string {
	text := v.output[max(0, strings.Index(v.output, "--- FAIL")):]
	return proc.Plain(text[:min(len(text), 2<<10)])
}

// failedBeforeTests reports whether a fault needed no test to find it.
func (v verdict) failedBeforeTests() bool {
	return slices.ContainsFunc(v.Rows, func(r row) bool { return r.State == "failed" && r.ID != "gotest" })
}

func (c clone) git(ctx context.Context, args ...string) error {
	_, err := proc.Output(ctx, proc.Cmd{Dir: string(c), Args: slices.Concat(
		[]string{"git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgsign=false", "-c", "core.hooksPath=" + os.DevNull}, args,
	)})
	if err != nil {
		return fmt.Errorf("git %s: %w", args[0], err)
	}
	return nil
}

func (c clone) from(ctx context.Context, repo string) error {
	repo, err := filepath.Abs(repo)
	if err := errors.Join(err, os.Mkdir(string(c), 0o777)); err != nil {
		return err
	}
	if err := c.git(ctx, "clone", "--quiet", "--shared", "--", repo, "."); err != nil {
		return err
	}
	// Go caches no result that depends on a file under two seconds old.
	select {
	case <-time.After(2 * time.Second):
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (c clone) write(edits ...edit) (err error) {
	for _, e := range edits {
		err = errors.Join(err, os.WriteFile(filepath.Join(string(c), e.file), e.text, 0o666))
	}
	return err
}

func (c clone) commit(ctx context.Context) error {
	return c.git(ctx, "commit", "--quiet", "--all", "--message", "edit")
}

// undo also removes what a broken test left behind.
func (c clone) undo(ctx context.Context) error {
	return errors.Join(c.git(ctx, "checkout", "--quiet", "."), c.git(ctx, "clean", "--quiet", "--force", "-d"))
}

func (c clone) run(ctx context.Context, limit time.Duration, args ...string) (verdict, error) {
	output := proc.Tail{Max: 1 << 20}
	start := time.Now()
	err := proc.Run(ctx, proc.Cmd{Args: args, Dir: string(c), Stdout: &output, Timeout: limit})
	v := verdict{took: time.Since(start), failed: err != nil, output: output.String()}
	if proc.ExitCode(err) < 0 {
		return v, err
	}
	return v, nil
}

func (c clone) runStock(ctx context.Context, limit time.Duration) (verdict, error) {
	return c.run(ctx, limit, proc.Shell("exec 2>&1; "+stockCommands)...)
}

func (c clone) runLight(ctx context.Context, command []string, limit time.Duration) (verdict, error) {
	v, err := c.run(ctx, limit, command...)
	if err != nil {
		return v, err
	}
	err = json.Unmarshal([]byte(v.output), &v)
	if err != nil || v.failed && !slices.ContainsFunc(v.Rows, func(r row) bool { return r.State == "failed" }) {
		return v, fmt.Errorf("the light tier gave no verdict:\n%s", v.output)
	}
	return v, nil
}
