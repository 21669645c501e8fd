package gotool_test

import (
	"path"
	"slices"
	"testing"

	"github.com/sluice/sluice/internal/gotool"
)

func TestIgnoresAgreeWithTheGoCommand(t *testing.T) {
	dirs := []string{".", "a", "ab", "a/b", "a/b/c", "b", "c/a", "c/a/b", "c/ab"}
	for _, line := range []string{"a", "./a", "a/", "./a/b/", "a/b", "/b", "./", ".", "a*"} {
		archive := "ignore " + line + "\n"
		for _, dir := range dirs {
			archive += "-- " + path.Join(dir, "p.go") + " --\npackage p\n"
		}
		graph := module(t, archive)
		for _, dir := range dirs {
			listed := slices.ContainsFunc(graph.Own, func(p *gotool.Package) bool { return p.ImportPath == path.Join("m", dir) })
			if got := gotool.Hides(".", line, path.Join(dir, "p.go")); got == listed {
				t.Errorf("ignore %s: %s is ignored: %v, and listed by go: %v", line, dir, got, listed)
			}
		}
	}
}
