package check_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/stages/check"
)

// Each check prints a checksum of all that it may see, and passes on half of them.
const propertyPipeline = `
[[check]]
id = "tree"
run = '''
sum=$({ echo "$KNOB"; find d -type d 2>/dev/null | sort; for f in a b d/a d/b d/e/a; do
	if [ -L $f ]; then readlink $f; fi; if [ -x $f ]; then echo x; fi; echo $f; cat $f 2>/dev/null || true
done; } | cksum); [ $((${sum% *} / 7 % 2)) = 0 ]
'''

[[check]]
id = "folder"
inputs = ["d/**", "ignored"]
env = []
run = 'sum=$(cat d/a d/b d/e/a ignored 2>/dev/null | cksum || true); [ $((${sum% *} / 7 % 2)) = 0 ]'
`

func shell(t *testing.T, dir, script string) {
	t.Helper()
	env := append(proc.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com",
		"GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com")
	if _, err := proc.Output(t.Context(), proc.Cmd{Args: proc.Shell(script), Dir: dir, Env: env}); err != nil {
		t.Fatalf("%s: %v", script, err)
	}
}

// repository makes one with a first commit of files.
func repository(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	shell(t, dir, "git init -q; git add -A; git commit -q --allow-empty -m start")
	return dir
}

// randomStep draws from few names and contents, so that states come round again.
func randomStep(r *rand.Rand) string {
	names := []string{"a", "b", "d/a", "d/b", "d/e/a", "ignored"}
	from, to := names[r.IntN(len(names))], names[r.IntN(len(names))]
	steps := []string{
		fmt.Sprintf("rm -f %s; echo %d > %[1]s", from, r.IntN(2)),
		fmt.Sprintf("[ -f %s ] && touch -r %[1]s .git/time && echo %d > %[1]s && touch -r .git/time %[1]s", from, r.IntN(2)),
		"mv " + from + " " + to, "rm " + from, "chmod +x " + from, "chmod -x " + from, "touch -c " + from,
		"ln -sf a b", "ln -sf ../a d/b", "rm -r d", "rmdir d/e", "mkdir d/f", "rmdir d/f",
		"git add -A", "git add -A; git commit -qm step", "git checkout -qf HEAD~1",
		"git checkout -qf -", "git clean -fdq; git checkout -q .", "git update-index --assume-unchanged " + from,
	}
	return "mkdir -p d/e; { " + steps[r.IntN(len(steps))] + "; } || true"
}

func TestReusedVerdictEqualsForced(t *testing.T) {
	reused, failed := 0, 0
	for seed := range uint64(3) {
		r := rand.New(rand.NewPCG(seed, 0))
		dir := repository(t, map[string]string{"pipeline.toml": propertyPipeline, ".gitignore": "ignored\n", "a": "0\n"})
		var history []string
		for range 40 {
			step := randomStep(r)
			if r.IntN(6) == 0 {
				step = fmt.Sprint(r.IntN(2))
				t.Setenv("KNOB", step)
			} else {
				shell(t, dir, step)
			}
			history = append(history, step)

			status, err := check.Status(t.Context(), check.Options{Dir: dir})
			if err != nil {
				t.Fatal(err)
			}
			usual, forced := full(t, dir, false), full(t, dir, true)
			for i, row := range usual.Rows {
				if row.State.OK() != forced.Rows[i].State.OK() || status.Reuse && !forced.Verdict.OK() {
					t.Fatalf("seed %d: %s is %s, but %s when forced (status: %s), after\n%s",
						seed, row.ID, row.State, forced.Rows[i].State, status.Reason, strings.Join(history, "\n"))
				}
				if row.Kind == check.KindReused {
					reused++
				} else if !row.State.OK() {
					failed++
				}
			}
		}
	}
	if reused < 20 || failed < 20 {
		t.Errorf("only %d reuses and %d failures came up, which shows little", reused, failed)
	}
}

func full(t *testing.T, dir string, force bool) *check.Result {
	t.Helper()
	result, err := check.Full(t.Context(), check.Options{Dir: dir, Force: force})
	if err != nil {
		t.Fatal(err)
	}
	return result
}
