package check_test

import (
	"testing"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/stages/check"
)

func TestVerifyNeedsTheNamedTestsToRun(t *testing.T) {
	dir := repository(t, map[string]string{"go.mod": "module m\n\ngo 1.27\n", "m_test.go": `package m

import "testing"

func TestReal(t *testing.T)    { t.Run("a case", func(*testing.T) {}) }
func TestSkipped(t *testing.T) { t.Skip() }
`})
	for command, want := range map[string]string{
		"go test -run 'TestReal/a_case' ./...":                     "",
		"go test -run '^$' ./... && touch built":                   "",
		"go test -run TestAbsent ./...":                            check.KindNoTests,
		"go test -run=TestSkipped .":                               check.KindNoTests,
		"go test -run TestAbsent ./... | cat":                      check.KindNoTests,
		"go test -run TestReal . && go test -run TestReal/other .": check.KindNoTests,
		"echo 'test result: ok. 0 passed; 3 filtered out'":         check.KindNoTests,
		"echo test; echo 'Tests:  2 skipped, 2 total'":             check.KindNoTests,
		"echo test; echo 'Tests:  1 skipped, 1 passed, 2 total'":   "",
	} {
		result, err := check.Verify(t.Context(), check.Options{Dir: dir}, "story", []string{command})
		if err != nil {
			t.Fatal(err)
		}
		if row := result.Rows[0]; row.Kind != want || (row.State == checklist.Passed) != (want == "") {
			t.Errorf("%s: %s of kind %q, want kind %q\n%s", command, row.State, row.Kind, want, row.Detail)
		}
	}
}

func TestVerifyIsKeyedOnTheStory(t *testing.T) {
	dir := repository(t, nil)
	for i, text := range []string{"first", "first", "edited"} {
		result, err := check.Verify(t.Context(), check.Options{Dir: dir}, text, []string{"true"})
		if err != nil || !result.Verdict.OK() || result.Reused != (i == 1) {
			t.Fatalf("run %d: %+v, %v", i, result, err)
		}
	}
}
