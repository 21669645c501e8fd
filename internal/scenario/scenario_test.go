package scenario_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/sluice/sluice/internal/scenario"
)

func TestMain(m *testing.M) { scenario.Main(m) }

func TestScripts(t *testing.T) {
	t.Parallel()
	areas, err := os.ReadDir(filepath.Join(scenario.Tools(t).Source, "testdata", "script"))
	if err != nil {
		t.Fatal(err)
	}
	for _, area := range areas {
		t.Run(area.Name(), func(t *testing.T) {
			t.Parallel()
			scenario.Run(t, area.Name())
		})
	}
}
