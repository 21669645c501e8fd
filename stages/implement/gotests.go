package implement

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/internal/testdiff"
)

// goPackage is a package of the workspace, as the pipeline tests it.
type goPackage struct {
	module  gotool.Module
	pattern string // from the module's folder
	tags    []string
}

// putBackTimeout ends a test that was removed because it hangs.
const putBackTimeout = 5 * time.Minute

func (t *trial) goPackage(dir string) (goPackage, bool) {
	pkg := goPackage{}
	for _, c := range t.Config.Checks {
		for i, arg := range c.Args {
			switch flag := strings.TrimLeft(arg, "-"); {
			case c.Use != config.Gotest:
			case flag == "tags" && i+1 < len(c.Args):
				pkg.tags = append(pkg.tags, c.Args[i+1])
			case strings.HasPrefix(flag, "tags="):
				pkg.tags = append(pkg.tags, strings.TrimPrefix(flag, "tags="))
			}
		}
	}
	for top := dir; ; top = path.Dir(top) {
		manifest := path.Join(top, "go.mod")
		if _, err := os.Stat(filepath.Join(t.ws.Root, manifest)); err == nil {
			rel, err := filepath.Rel(top, dir)
			pkg.module, pkg.pattern = gotool.Modules(t.ws.Root, []string{manifest}, nil)[0], "./"+filepath.ToSlash(rel)
			return pkg, err == nil
		}
		if top == "." {
			return pkg, false
		}
	}
}

// testRun is what go test made of a package.
type testRun struct {
	tests  map[string]string // "pass", "skip" or "fail", for subtests too
	broken bool              // it did not compile
	unused []unusedImport
}

type unusedImport struct{ file, path string }

func (r testRun) ran(name string) bool { return r.tests[name] == "pass" || r.tests[name] == "fail" }

// stopped reports whether a test of an earlier run does not run in this one. A
// subtest may have been renamed, if it has new siblings.
func (r testRun) stopped(name string, earlier testRun) bool {
	parent := path.Dir(name)
	switch {
	case parent == ".":
		return !r.ran(name)
	case r.ran(name) || !r.ran(parent):
		return false
	case r.tests[name] == "skip":
		return true
	}
	for sibling := range r.tests {
		if path.Dir(sibling) == parent && earlier.tests[sibling] == "" {
			return false
		}
	}
	return true
}

// test runs the named tests, or all of them if one of the names is "".
func (p goPackage) test(ctx context.Context, names ...string) (testRun, error) {
	args := []string{"-vet=off", "-timeout=" + putBackTimeout.String()}
	if len(p.tags) > 0 {
		args = append(args, "-tags="+strings.Join(p.tags, ","))
	}
	if pattern := strings.Join(names, "|"); !slices.Contains(names, "") && len(pattern) < proc.BatchBytes {
		args = append(args, "-run=^("+pattern+")$")
	}
	run := testRun{tests: map[string]string{}}
	_, err := p.module.Test(ctx, gotool.TestRun{Packages: []string{p.pattern}, Args: args, Log: io.Discard, Events: func(e gotool.Event) {
		switch {
		case e.Test == "":
			run.broken = run.broken || strings.Contains(e.Output, "[build failed]")
			if quoted := strings.Split(e.Output, `"`); len(quoted) == 3 && strings.HasSuffix(quoted[2], "and not used\n") {
				file, _, _ := strings.Cut(quoted[0], ":")
				run.unused = append(run.unused, unusedImport{path.Base(file), quoted[1]})
			}
		case e.Action == "run": // and a failure, if the process dies in it
			run.tests[e.Test] = "fail"
		case e.Action == "pass" || e.Action == "skip":
			run.tests[e.Test] = e.Action
		}
	}})
	if proc.ExitCode(err) > 0 {
		err = nil
	}
	return run, err
}

// testAlone runs one test with the other tests taken out of the given files.
func (p goPackage) testAlone(ctx context.Context, name string, files []string) (run testRun, err error) {
	root, err := os.OpenRoot(p.module.Root) // a link must not lead a write out of the workspace
	if err != nil {
		return run, err
	}
	defer root.Close()
	originals := map[string]string{}
	for _, file := range files {
		if text, err := os.ReadFile(filepath.Join(p.module.Root, file)); err == nil && testdiff.IsGoTest(file) {
			originals[file] = string(text)
		}
	}
	rewrite := func(edit func(file, text string) string) (err error) {
		for file, text := range originals {
			err = errors.Join(err, overwrite(root, file, edit(file, text)))
		}
		return err
	}
	defer func() { err = errors.Join(err, rewrite(func(_, text string) string { return text })) }()
	for unused := map[string][]string{}; ; {
		if err := rewrite(func(file, text string) string { return testdiff.Isolate(text, name, unused[path.Base(file)]) }); err != nil {
			return run, err
		}
		if run, err = p.test(ctx, name); err != nil {
			return run, err
		}
		progress := false
		for _, u := range run.unused {
			if !slices.Contains(unused[u.file], u.path) {
				unused[u.file], progress = append(unused[u.file], u.path), true
			}
		}
		if !progress {
			return run, nil
		}
	}
}

func overwrite(root *os.Root, file, text string) error {
	f, err := root.Create(file)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Close())
}
