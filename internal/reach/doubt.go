package reach

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/gotool"
)

// Until its tests have run, only their text can tell what a package depends on
// beyond its imports.

// testsSum stands for the set of tests that a record covers.
func (v *view) testsSum() digest {
	return v.packageDigest(slices.Concat(v.under.tests.paths, v.under.xtests.paths))
}

// holdsAny reports whether one of files holds one of words.
func holdsAny(files []string, words ...string) bool {
	return len(words) > 0 && slices.ContainsFunc(files, func(file string) bool {
		text, _ := os.ReadFile(file)
		return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
	})
}

// namedProse returns the changed documents whose name is in the tests' source.
func (v *view) namedProse() []string {
	tests := slices.Concat(v.under.tests.paths, v.under.xtests.paths)
	return slices.DeleteFunc(slices.Clone(v.prose), func(doc string) bool { return !holdsAny(tests, filepath.Base(doc)) })
}

// mayBuild reports whether the tests look as if they had go build something
// from one of reached: a program, or a package that they name.
func (v *view) mayBuild(reached map[*gotool.Package]bool) bool {
	var (
		names     []string
		isProgram = v.foreign // for all that is known of it
	)
	for p := range reached {
		isProgram = isProgram || p.Name == "main"
		names = append(names, p.ImportPath+`"`, "/"+filepath.Base(p.Dir)+`"`)
	}
	if len(reached) == 0 && !isProgram || !v.mayRunGo() {
		return false
	}
	return isProgram || holdsAny(v.drivers(), names...)
}

// mayRunGo reports whether the tests can start a program, and speak of go.
func (v *view) mayRunGo() bool {
	return slices.ContainsFunc(v.graph.Closure(v.under.Package), func(p *gotool.Package) bool {
		return slices.Contains(p.Imports, "os/exec") || p == v.under.Package && slices.Contains(slices.Concat(p.TestImports, p.XTestImports), "os/exec")
	}) && holdsAny(v.drivers(), `"go"`, `bin/go"`, `"make"`, "go build", "go run", "go install", "gexec.Build")
}

// drivers lists what can tell the tests to start a program: their own source,
// that of the helpers which only they import, and the scripts beside them.
func (v *view) drivers() []string {
	files := slices.Concat(v.under.tests.paths, v.under.xtests.paths)
	for _, importPath := range slices.Concat(v.under.TestImports, v.under.XTestImports) {
		p := v.graph.Packages[importPath]
		if p != nil && p != v.under.Package && !p.Standard && p.Pinned() == "" && !slices.Contains(v.under.Imports, importPath) {
			files = append(files, v.source(p).product.paths...)
		}
	}
	_ = filepath.WalkDir(v.under.Dir, func(file string, entry fs.DirEntry, err error) error {
		below := filepath.ToSlash(strings.TrimPrefix(file, v.under.Dir))
		switch {
		case err != nil, entry.IsDir() && below != "" && !strings.HasPrefix(below+"/", "/testdata/"):
			return fs.SkipDir
		case entry.Type().IsRegular() && slices.Contains([]string{".sh", ".txtar"}, filepath.Ext(file)):
			files = append(files, file)
		}
		return nil
	})
	return files
}
