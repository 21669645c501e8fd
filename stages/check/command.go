package check

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/receipts"
)

// command runs the check's full command.
func (j *job) command(ctx context.Context, out *output) error {
	err := j.shell(ctx, out, j.Dir, j.Run)
	j.sightGo(ctx)
	return err
}

// sightGo notes what the Go tools in a command may have seen beyond its key.
func (j *job) sightGo(ctx context.Context) {
	for _, m := range j.modules {
		_, _ = j.load(ctx, m) // the command has said so, if the module matters to it
	}
	runsCode := callsProgram(j.calls, "gotestsum", "ginkgo") || slices.ContainsFunc(j.calls, func(call proc.Call) bool {
		return filepath.Base(call.Words[0]) == "go" && hasWord([]proc.Call{call}, "test", "run", "gotestsum", "ginkgo")
	})
	if runsCode && j.Inputs == nil {
		j.see(j.everything(nil)...)
	}
}

// shell runs script in a folder of the tree, with goFlags added to GOFLAGS.
func (j *job) shell(ctx context.Context, out *output, dir, script string, goFlags ...string) error {
	abs := filepath.Join(j.p.repo.Root, filepath.FromSlash(dir))
	if info, err := os.Stat(abs); err != nil || !info.IsDir() {
		return fault.Broke("its folder %s does not exist", dir).WithFix("Correct the check's dir in %s.", config.FileName)
	}
	env := slices.Clone(j.env)
	if j.isGo {
		settings, err := j.p.gocache.settings(ctx, gotool.Module{Root: j.p.repo.Root, Dir: dir, Env: j.env})
		if err != nil {
			return out.show(err)
		}
		env = append(env, settings.Uncached(goFlags...))
	}
	// golangci-lint's cache holds the paths of the work tree that filled it, and
	// its lock, in the temporary folder, turns a second run away.
	env = append(env, "GOLANGCI_LINT_CACHE="+j.p.lintCache())
	if strings.Contains(script, "golangci-lint") {
		if private, err := os.MkdirTemp("", "sluice-"); err == nil {
			defer os.RemoveAll(private)
			env = append(env, "TMPDIR="+private)
		}
	}

	j.see(j.emptyFolders()...)
	out.enter(dir)
	err := proc.Run(ctx, proc.Cmd{Args: proc.Shell(script), Dir: abs, Env: env, Stdout: out, Stderr: out})
	out.flush()
	if err == nil {
		return nil
	}
	out.reproduce(dir, script)
	if absent := missing(script, append([]string{"bash"}, j.Tools...)); len(absent) > 0 && (proc.ExitCode(err) == 127 || proc.ExitCode(err) < 0 || out.notFound) && ctx.Err() == nil {
		return fault.Broke("%s is not installed, or not on PATH", strings.Join(absent, ", ")).
			WithFix("Install it, or correct the command.")
	}
	if j.isGo && out.outage != nil {
		return out.outage
	}
	return err
}

func (p *pipeline) lintCache() string {
	if shared := os.Getenv("GOLANGCI_LINT_CACHE"); shared != "" {
		return filepath.Join(shared, receipts.Sum(p.repo.Root).String()[:16])
	}
	return p.repo.LocalDir("golangci-lint")
}
