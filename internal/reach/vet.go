package reach

import (
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/sluice/sluice/internal/gotool"
)

// VetOptions say which packages may be vetted, and how.
type VetOptions struct {
	Packages []*gotool.Package // of the graph's own
	Args     []string          // for go vet
	Salt     string            // as in [TestOptions]
	// Beside is a selection from the same edit, whose build vet then shares. It
	// may be nil.
	Beside *Selection
}

// vetRecord holds, by import path, the state in which a package last passed.
type vetRecord struct{ Passed map[string]digest }

// Vet runs go vet on the edited packages, and on those importers to which more
// than the inside of a function changed. It returns the packages that it vetted.
func (e *Edit) Vet(ctx context.Context, log io.Writer, o VetOptions) ([]*gotool.Package, error) {
	file := e.store.path(e.settingsKey(o.Args, o.Salt), "vet")
	known := load[vetRecord](file)
	states := map[string]digest{}
	var packages []*gotool.Package
	for _, p := range e.Unsettled(o.Packages) {
		if state := e.vetState(p); state != known.Passed[p.ImportPath] {
			packages, states[p.ImportPath] = append(packages, p), state
		}
	}
	paths := gotool.ImportPaths(packages)
	if len(packages) == 0 {
		return nil, nil
	}
	m := hurried(e.graph.Module)
	flags, done := e.vetShortcut(ctx, packages, known, o)
	defer done()
	// Findings come from the files themselves, and so does the last word.
	if flags == nil || m.Vet(ctx, io.Discard, slices.Concat(flags, o.Args), paths) != nil {
		if err := m.Vet(ctx, log, o.Args, paths); err != nil {
			return packages, err
		}
	}
	for _, p := range e.graph.Own {
		if _, isNew := states[p.ImportPath]; !isNew && known.Passed[p.ImportPath] != "" {
			states[p.ImportPath] = known.Passed[p.ImportPath]
		} else if isNew && !e.stoodStill(append(p.Files(), p.TestFiles()...)) {
			delete(states, p.ImportPath)
		}
	}
	save(file, &vetRecord{states})
	return packages, nil
}

// Compile builds packages and their tests, for a pipeline that does not vet them.
// No test runs. The error is as for [Selection.Run].
func (s *Selection) Compile(ctx context.Context, log io.Writer, packages []*gotool.Package) error {
	return s.testCached(ctx, log, packages, append([]string{"-run=^$"}, s.args...))
}

// Unsettled returns those of packages that the edit can have stopped from
// compiling or from passing vet.
func (e *Edit) Unsettled(packages []*gotool.Package) []*gotool.Package {
	var outward []string
	own := map[string]bool{}
	for file := range e.changes {
		if gotool.IsSource(file) {
			own[filepath.Dir(file)] = true
		}
	}
	for _, file := range e.code {
		if e.showsOutside(file) {
			outward = append(outward, file)
		}
	}
	reached := e.affected(outward)
	return slices.DeleteFunc(slices.Clone(packages), func(p *gotool.Package) bool { return !own[p.Dir] && !reached[p] })
}

// showsOutside reports whether a change is to more than the inside of functions.
func (e *Edit) showsOutside(file string) bool {
	if !gotool.IsSource(file) {
		return gotool.IsManifest(filepath.ToSlash(file)) || !exists(file) // it may have been embedded
	}
	before, after := e.changes[file].parse()
	return before == nil || after == nil || before.api != after.api || !slices.Equal(before.imported, after.imported)
}

// vetState covers all that vet's verdict on p can depend on.
func (e *Edit) vetState(p *gotool.Package) digest {
	var h hasher
	h.add(string(e.manifestsSum()), string(e.filesDigest(append(p.Files(), p.TestFiles()...))))
	for _, q := range e.graph.Closure(p) {
		h.add(q.ImportPath, q.Pinned())
		if q.Error != nil {
			h.add(q.Error.Err)
		}
		if q == p || q.Pinned() != "" {
			continue
		}
		if src := e.source(q); !e.isEdited(q) || src.isOpaque() || src.imported() == nil {
			h.add(string(e.packageDigest(q.Files())))
		} else {
			for _, file := range src.product.files() {
				h.add(string(file.api))
			}
		}
	}
	return h.sum()
}

// vetShortcut returns build flags under which vet finds the same, and has less
// to compile first. They are nil where there is nothing to gain.
func (e *Edit) vetShortcut(ctx context.Context, packages []*gotool.Package, known *vetRecord, o VetOptions) (flags []string, done func()) {
	done = func() {}
	// Vet compiles only what a package to vet imports.
	needsEdit := len(packages) > 1 || len(packages[0].XTestGoFiles) > 0 || len(e.editedDirs) > 1
	unbuilt := e.editedEarlier(packages, known)
	if !needsEdit && len(unbuilt) == 0 || !canProbe(e.settings, gotool.BuildFlags(o.Args)) {
		return nil, done
	}
	if o.Beside != nil {
		if w := o.Beside.probedBuild(); w != nil {
			if needsEdit {
				w.awaitCompiled(ctx, packages)
			}
			return w.flags, done
		}
	}
	texts, hollowed := map[string][]byte{}, map[*gotool.Package]bool{}
	everything := func(*function) bool { return true }
	for _, p := range slices.Concat(packages, unbuilt) {
		if src := e.source(p); !src.isOpaque() && src.parses() {
			for _, g := range []*group{src.product, src.tests, src.xtests} {
				maps.Copy(texts, g.probed(everything))
			}
			hollowed[p] = true
		}
	}
	dir, err := os.MkdirTemp("", "sluice-vet-")
	if err != nil {
		return nil, done
	}
	done = func() { _ = os.RemoveAll(dir) }
	overlay, err := writeOverlay(filepath.Join(dir, "src"), texts, nil)
	if err != nil {
		return nil, done
	}
	return append(e.compilerFlags(hollowed, nil), overlay...), done
}

// editedEarlier returns the imports of packages that this tier has vetted before.
// It built only copies of them, so Go's cache may well lack the real ones.
func (e *Edit) editedEarlier(packages []*gotool.Package, known *vetRecord) (imports []*gotool.Package) {
	seen := map[*gotool.Package]bool{}
	for _, p := range packages {
		seen[p] = true
	}
	for _, p := range packages {
		for _, q := range e.editable(p) {
			if !seen[q] && known.Passed[q.ImportPath] != "" {
				imports, seen[q] = append(imports, q), true
			}
		}
	}
	return imports
}
