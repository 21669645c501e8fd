package release_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/sluice/sluice/internal/release"
	"github.com/sluice/sluice/internal/version"
)

var host = release.Platform{OS: runtime.GOOS, Arch: runtime.GOARCH}

func TestArchiveRunsASprint(t *testing.T) {
	dist := t.TempDir()
	if _, err := release.Build(t.Context(), release.Options{Source: "../..", Out: dist, Platforms: []release.Platform{host}, KeepPaths: true}); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		env.Setenv("HOME", t.TempDir())
		env.Setenv("DIST", dist)
		env.Setenv("VERSION", version.Number)
		env.Setenv("NAME", "sluice_"+version.Number+"_"+host.OS+"_"+host.Arch)
		return nil
	}})
}

func TestFailedBuildWritesNothing(t *testing.T) {
	dist := filepath.Join(t.TempDir(), "dist")
	_, err := release.Build(t.Context(), release.Options{Source: "../..", Out: dist, Platforms: []release.Platform{host, {OS: "nowhere", Arch: "amd64"}}, KeepPaths: true})
	if err == nil || !strings.Contains(err.Error(), "building for nowhere/amd64") {
		t.Errorf("got %v", err)
	}
	if entries, _ := os.ReadDir(dist); len(entries) > 0 {
		t.Errorf("left %v", entries)
	}
}
