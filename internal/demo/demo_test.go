package demo_test

import (
	"strings"
	"testing"

	"github.com/sluice/sluice/internal/demo"
)

func TestTheDemoGoesAsScripted(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	var out strings.Builder
	if err := demo.Run(t.Context(), "../../testdata/demo", &out); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	for _, want := range []string{"The agent is scripted", `guard "test no longer runs": TestGreet, TestShout`, `guard "protected file"`, "escalation-STORY-1.3.md"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the demo does not say %q:\n%s", want, &out)
		}
	}
}
