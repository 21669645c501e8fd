package sprint_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/sluice/sluice/internal/scenario"
	"github.com/sluice/sluice/stages/sprint"
)

var (
	kills = flag.Int("kills", 6, "how often to kill a sprint")
	seed  = flag.Uint64("seed", 1, "the seed for the moments of the kills")
)

func TestMain(m *testing.M) { scenario.Main(m) }

// The agent appends, so a turn that is repeated on its own leavings, or lost,
// shows in the final tree.
func TestAKilledSprintEndsLikeAnUndisturbedOne(t *testing.T) {
	undisturbed := newProject(t)
	began := time.Now()
	report, _ := undisturbed.sprint(time.Hour, 1)
	whole := time.Since(began)
	want := undisturbed.outcome(report)
	if !slices.Equal(want.Stories, []string{"A done 1", "B done 2", "C escalated 2", "D blocked 0", "sluice-fix-1 done 1", "sluice-fix-2 done 1"}) || want.Status != "" {
		t.Fatalf("the undisturbed sprint ended as %+v", want)
	}

	random := rand.New(rand.NewPCG(*seed, 0))
	for killed, round := 0, 0; killed < *kills; round++ {
		p := newProject(t)
		for finished := false; !finished; {
			lifetime := time.Hour
			if killed < *kills {
				lifetime = time.Duration(random.Int64N(int64(whole) * 2 / 3))
			}
			if report, finished = p.sprint(lifetime, 1+2*(round%2)); !finished {
				killed++
			}
		}
		if diff := cmp.Diff(want, p.outcome(report)); diff != "" {
			t.Fatalf("seed %d, after %d kills (-undisturbed +killed):\n%s\n%s", *seed, killed, diff, report)
		}
	}
}

type project struct {
	*testing.T
	dir string
	env []string
}

func newProject(t *testing.T) project {
	t.Helper()
	p := project{T: t, dir: t.TempDir()}
	files, err := txtar.ParseFile("testdata/kill.txtar")
	if err == nil {
		err = txtar.Write(files, p.dir)
	}
	if err == nil {
		p.env, err = scenario.Tools(t).Env(t.TempDir())
	}
	if err != nil {
		t.Fatal(err)
	}
	p.git("init", "-q")
	p.git("add", "-A")
	p.git("commit", "-qm", "start")
	return p
}

func (p project) git(args ...string) string {
	cmd := exec.CommandContext(p.Context(), "git", args...)
	cmd.Dir, cmd.Env = p.dir, p.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.Fatalf("git %s: %v\n%s", args, err, out)
	}
	return string(out)
}

// sprint runs the sprint, and kills it if it outlasts its lifetime.
func (p project) sprint(lifetime time.Duration, parallel int) (report []byte, finished bool) {
	ctx, cancel := context.WithTimeout(p.Context(), lifetime)
	defer cancel()
	cmd := exec.CommandContext(ctx, filepath.Join(scenario.Tools(p.T).Bin, "sluice"), "build:sprint", "-json", fmt.Sprint("-parallel=", parallel))
	cmd.Dir, cmd.Env = p.dir, p.env
	report, _ = cmd.Output()
	return report, cmd.ProcessState != nil && cmd.ProcessState.Exited()
}

type outcome struct {
	ExitCode         int
	Stories, Commits []string
	Files, Status    string
	Worktrees        int
}

func (p project) outcome(report []byte) outcome {
	var result sprint.Result
	if err := json.Unmarshal(report, &result); err != nil {
		p.Fatalf("%v in %s", err, report)
	}
	o := outcome{
		ExitCode:  result.ExitCode,
		Commits:   slices.Sorted(strings.Lines(p.git("log", "--format=%s", "main"))),
		Files:     p.git("ls-tree", "-r", "main"),
		Status:    p.git("status", "--porcelain"),
		Worktrees: strings.Count(p.git("worktree", "list"), "\n"),
	}
	for _, story := range slices.Concat(result.Stories, result.Fixes) {
		o.Stories = append(o.Stories, fmt.Sprint(story.ID, " ", story.Status, " ", story.Attempts))
		if _, err := os.Stat(story.Escalation); story.Escalation != "" && err != nil {
			p.Error(err)
		}
	}
	return o
}
