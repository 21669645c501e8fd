package implement

import (
	"testing"

	"github.com/sluice/sluice/stages/plan"
)

func TestAStoryNamesOnlyWholeWordsOutsideItsVerification(t *testing.T) {
	story := &plan.Story{
		Text:   "Edit `./.env.example`, ci.yml and other/pipeline.toml. Drop TestOldName.\n```\ngo test -run TestKept\n```",
		Verify: []string{"go test -run TestKept"},
	}
	w := worker{job: Job{Licence: Licence(story)}}
	for name, want := range map[string]bool{
		".env.example": true, ".github/workflows/ci.yml": true, "TestOldName": true, "other/pipeline.toml": true,
		".env": false, "pipeline.toml": false, "TestOld": false, "TestKept": false, "i.yml": false, "": false,
	} {
		if got := w.names(name); got != want {
			t.Errorf("names(%q) = %t", name, got)
		}
	}
}
