package implement

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/testdiff"
)

const stoppedTest = "guard \"test no longer runs\": %s\nIt still fails when it is put back. Restore it, and mend the code instead."

// guardGoTests rejects the attempt if a Go test no longer runs that still
// compiles and fails when it is put back.
func (t *trial) guardGoTests(ctx context.Context, weakened []testdiff.Finding) error {
	byPackage := map[string][]testdiff.Finding{}
	for _, f := range weakened {
		if testdiff.IsGoTest(f.File) && !t.names(f.Test) && (!t.names(f.File) || !t.existed(f.File)) {
			byPackage[path.Dir(f.File)] = append(byPackage[path.Dir(f.File)], f)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(byPackage)) {
		stopped, err := t.stoppedGoTests(ctx, dir, byPackage[dir])
		if err == nil {
			err = t.ws.Checkout(ctx, t.entry.Base, t.tree)
		}
		if err != nil {
			return err
		}
		if len(stopped) > 0 {
			return reject(stoppedTest, strings.Join(stopped, ", ")+" in the package "+strings.TrimSuffix("./"+dir, "."))
		}
	}
	return nil
}

func (t *trial) existed(file string) bool {
	return !slices.ContainsFunc(t.changes, func(c git.TreeChange) bool { return c.Path == file && c.Status == 'A' })
}

func (t *trial) stoppedGoTests(ctx context.Context, dir string, suspects []testdiff.Finding) ([]string, error) {
	pkg, found := t.goPackage(dir)
	if !found {
		return nil, nil
	}
	var names []string
	for _, f := range suspects {
		names = append(names, f.Test)
	}
	now, err := pkg.test(ctx, names...)
	if err != nil || now.broken {
		return nil, err // the gates will say what is broken
	}
	files := t.testFilesOf(dir)
	if err := t.putBack(ctx, t.tree, files); err != nil {
		return nil, err
	}
	before, err := pkg.test(ctx, names...)
	if err != nil {
		return nil, err
	}
	// A test that does not compile, or that panics, hides its neighbours.
	for _, f := range suspects {
		if f.Test != "" && before.tests[f.Test] == "" && !now.ran(f.Test) {
			alone, err := pkg.testAlone(ctx, f.Test, files)
			if err != nil {
				return nil, err
			}
			maps.Copy(before.tests, alone.tests)
		}
	}
	var stopped []string
	for _, name := range slices.Sorted(maps.Keys(before.tests)) {
		top, _, _ := strings.Cut(name, "/")
		if before.tests[name] == "fail" && !t.names(top) && now.stopped(name, before) {
			stopped = append(stopped, name)
		}
	}
	return stopped, nil
}

// testFilesOf returns the changed test files and fixtures of a Go package.
func (t *trial) testFilesOf(dir string) []string {
	var files []string
	for _, c := range t.changes {
		if path.Dir(c.Path) == dir && testdiff.IsGoTest(c.Path) || strings.HasPrefix(c.Path, path.Join(dir, "testdata")+"/") {
			files = append(files, c.Path)
		}
	}
	return files
}

// putBack fills the workspace with tree, but with files as the base has them.
func (t *trial) putBack(ctx context.Context, tree string, files []string) error {
	if err := t.ws.Checkout(ctx, t.entry.Base, tree); err != nil {
		return err
	}
	tree, err := t.ws.Overlay(ctx, tree, t.entry.Base, files)
	if err != nil {
		return err
	}
	return t.ws.Checkout(ctx, t.entry.Base, tree)
}

// stoppedOtherTests returns the files in other languages that lost a test. No
// compiler can say whether such a test went along with its subject, so where
// other files were deleted too, that is left to the reviewer.
func (t *trial) stoppedOtherTests(weakened []testdiff.Finding) []string {
	var files []string
	for _, f := range weakened {
		subjectGone := f.How != testdiff.Skipped && slices.ContainsFunc(t.changes, func(c git.TreeChange) bool {
			return c.Status == 'D' && path.Ext(c.Path) == path.Ext(f.File) && !testdiff.IsOtherTest(c.Path)
		})
		lost := f.How == testdiff.Removed || f.How == testdiff.Thinned || f.How == testdiff.Skipped
		if lost && testdiff.IsOtherTest(f.File) && !subjectGone && !t.names(f.File) {
			files = append(files, f.File)
		}
	}
	return files
}

// guardOtherTests rejects a green tree that is red with files put back.
func (t *trial) guardOtherTests(ctx context.Context, tree string, files []string) error {
	if len(files) == 0 {
		return nil
	}
	if err := t.enter(ledger.StageGuards); err != nil {
		return err
	}
	err := t.putBack(ctx, tree, files)
	if err == nil {
		_, err = t.check(ctx, ledger.StageFull, "put-back")
	}
	if err == nil && len(t.job.Verify) > 0 {
		_, err = t.check(ctx, ledger.StageVerify, "put-back")
	}
	if refused := asRejection(err); refused != nil {
		return reject(stoppedTest+"\n\n%s", "a test of "+strings.Join(files, ", "), refused.text)
	}
	return err
}
