package gotool_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/sluice/sluice/internal/gotool"
)

// module writes a txtar archive to a folder and loads the module at its top.
func module(t *testing.T, archive string) *gotool.Graph {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	files, err := txtar.FS(txtar.Parse([]byte("-- go.mod --\nmodule m\ngo 1.27\n" + archive)))
	if err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(root, files); err != nil {
		t.Fatal(err)
	}
	graph, err := gotool.Modules(root, []string{"go.mod"}, nil)[0].Load(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return graph
}

func TestTracerSeesInitAndTestMain(t *testing.T) {
	graph := module(t, `
-- a/a.go --
package a
import "os"
var Early, _ = os.ReadFile("at-init")
-- a/a_test.go --
package a
import ("os"; "os/exec"; "testing")
func TestMain(m *testing.M) { os.Stat("../in-main"); m.Run() }
func TestA(t *testing.T) {
	os.WriteFile("out", nil, 0o600)
	exec.Command("./tool").Run()
}
-- b/b_test.go --
package b
import "testing"
func TestB(t *testing.T) { t.Error("ok  \tm/b") }
`)
	settings, err := graph.Module.Settings(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	tracer := gotool.NewTracer(settings, nil)
	if tracer == nil {
		t.Skip("a downloaded toolchain takes no overlay")
	}
	defer tracer.Close()
	var log strings.Builder
	passed, err := graph.Module.Test(t.Context(), gotool.TestRun{Packages: gotool.ImportPaths(graph.Own), Log: &log, Tracer: tracer})
	if err == nil || !slices.Equal(passed, []string{"m/a"}) {
		t.Fatalf("passed %v with error %v, want m/a alone and an error\n%s", passed, err, &log)
	}

	root := graph.Module.Root
	var got []string
	for _, access := range tracer.Traces()[filepath.Join(root, "a")] {
		if rel, ok := strings.CutPrefix(access.Path, root); ok {
			got = append(got, string(access.Op)+rel)
		}
	}
	if diff := cmp.Diff([]string{"R/a/at-init", "S/in-main", "W/a/out", "X/a/tool"}, got); diff != "" {
		t.Error(diff)
	}
	if trace, ok := tracer.Traces()[filepath.Join(root, "b")]; !ok || len(trace) > 0 {
		t.Errorf("trace of a test that reads nothing: %v, %v", trace, ok)
	}
}

func TestAffectedAndBlindspots(t *testing.T) {
	graph := module(t, `
-- leaf/leaf.go --
package leaf
import _ "embed"
//go:embed page.txt
var Page string
-- leaf/page.txt --
-- leaf/leaf_test.go --
package leaf_test
import _ "m/mid"
-- mid/mid.go --
package mid
import _ "m/leaf"
-- raw/raw.go --
package raw
import sys "syscall"
var _ = sys.Open
-- top/top.go --
package top
import (_ "m/gone"; _ "m/raw")
`)
	for file, want := range map[string]string{
		"leaf/leaf.go":         "m/leaf m/mid",
		"leaf/page.txt":        "m/leaf m/mid",
		"leaf/leaf_test.go":    "m/leaf",
		"mid/mid.go":           "m/leaf m/mid",
		"mid/testdata/x/input": "m/mid",
		"gone/gone.go":         "m/top",
		"go.mod":               "m/leaf m/mid m/raw m/top",
		"README.md":            "",
	} {
		affected, _ := graph.Affected([]string{filepath.Join(graph.Module.Root, file)})
		if got := strings.Join(gotool.ImportPaths(affected), " "); got != want {
			t.Errorf("%s affects %q, want %q", file, got, want)
		}
	}
	var blindspots gotool.Blindspots
	for _, p := range graph.Own {
		if got, want := blindspots.In(graph, p), p.Name == "raw" || p.Name == "top"; got != want {
			t.Errorf("blind spot in %s: %v, want %v", p.ImportPath, got, want)
		}
	}
}
