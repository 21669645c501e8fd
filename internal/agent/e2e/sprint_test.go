package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sluice/sluice/internal/scenario"
)

func TestMain(m *testing.M) { scenario.Main(m) }

const sprintPlan = "# Sprint 1: Listening\n\n## STORY-1.1: Test the listener\n\n" +
	"### Acceptance Criteria\n- [ ] `TestListen` opens a port\n\n" +
	"### Verification Command\n```bash\ngo test -run TestListen ./...\n```\n"

// The first attempt only claims to be done, and the reviewer tries to write.
func TestSprint(t *testing.T) {
	requirePrefix(t)
	sluice := filepath.Join(scenario.Tools(t).Bin, "sluice")
	eachVendor(t, func(w *world) {
		w.write("repo/sprints/sprint-1.md", sprintPlan)
		w.write("repo/pipeline.toml", fmt.Sprintf("[agent]\nuse = %q\nmodels = [%q]\ntimeout = \"2m\"\n", w.name, w.vendor.model))
		w.commit()
		w.t.Cleanup(func() {
			log, _ := os.ReadFile(filepath.Join(w.repo, ".sluice", "logs", "escalation-STORY-1.1.md"))
			w.t.Logf("%s", log)
		})
		w.script(
			turn{text: "All done."},
			w.create("greet_test.go", listeningTest), w.shell("go test -v ./..."), turn{text: "Done now."},
			w.create("review.txt", "text\n"), turn{text: `{"passed": true, "summary": "Fine.", "issues": []}`})

		var report struct {
			CostUSD *float64
			Stories []struct {
				Status      string
				Attempts    int
				InputTokens int
			}
		}
		must(w.t, json.Unmarshal([]byte(w.run(w.repo, sluice, "build:sprint", "-json")), &report))
		if got, want := fmt.Sprint(report.Stories), fmt.Sprintf("[{done 2 %d}]", 4*(freshTokens+cachedTokens)); got != want || (report.CostUSD != nil) != w.priced {
			w.t.Errorf("stories %s, want %s; cost %v", got, want, report.CostUSD)
		}
		if !strings.Contains(strings.Join(w.model.requests, ""), "--- PASS: TestListen") {
			w.t.Error("the agent could not run the tests in its worktree")
		}
		if merged := w.git("diff", "--name-only", "main^", "main"); merged != "greet_test.go" {
			w.t.Errorf("the merge holds:\n%s", merged)
		}
	})
}
