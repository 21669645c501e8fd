package reach

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/gotool"
)

// source is an editable package as it is on disk. It reads and parses no more
// than it is asked for.
type source struct {
	*gotool.Package
	product, tests, xtests *group
	// The scopes: the package as importers see it, as its own tests do, and
	// that of its external tests. Each is nil where a file does not parse.
	imported, tested, external func() *scope
}

// group is the Go files of a package that are compiled under one condition.
type group struct {
	id       string // an identifier that no other group has
	paths    []string
	embedded []string
	files    func() []*goFile // an element is nil where it does not parse
	size     func() int64
}

// scope is the package-level names of one compiled package.
type scope struct {
	sum       digest
	symbols   map[string]*piece
	functions map[string]*function
}

func (e *Edit) source(p *gotool.Package) *source {
	return e.sources.get(p, func() *source {
		s := &source{
			Package: p,
			product: e.newGroup(p, "P", slices.Concat(p.GoFiles, p.CgoFiles), p.EmbedFiles),
			tests:   e.newGroup(p, "T", p.TestGoFiles, p.TestEmbedFiles),
			xtests:  e.newGroup(p, "X", p.XTestGoFiles, p.XTestEmbedFiles),
		}
		s.imported = sync.OnceValue(func() *scope { return e.newScope(s.product) })
		s.tested = sync.OnceValue(func() *scope { return e.newScope(s.product, s.tests) })
		s.external = sync.OnceValue(func() *scope { return e.newScope(s.xtests) })
		return s
	})
}

func (e *Edit) newGroup(p *gotool.Package, kind string, names, embedded []string) *group {
	inDir := func(names []string) (paths []string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(p.Dir, name))
		}
		return paths
	}
	g := &group{id: kind + string(digestOf([]byte(p.ImportPath))), paths: inDir(names), embedded: inDir(embedded)}
	g.files = sync.OnceValue(func() []*goFile {
		files := make([]*goFile, len(g.paths))
		var parsers errgroup.Group
		parsers.SetLimit(runtime.GOMAXPROCS(0))
		for i, file := range g.paths {
			parsers.Go(func() error {
				text, _ := os.ReadFile(file) // what cannot be read does not parse
				files[i] = parseFile(file, text, e.packageName)
				return nil
			})
		}
		_ = parsers.Wait()
		return files
	})
	g.size = sync.OnceValue(func() (size int64) {
		for _, file := range g.paths {
			if info, err := os.Stat(file); err == nil {
				size += info.Size()
			}
		}
		return size
	})
	return g
}

func (e *Edit) packageName(importPath string) string {
	if p := e.graph.Packages[importPath]; p != nil {
		return p.Name
	}
	return path.Base(importPath)
}

// functions returns the group's functions, in the order of their probes.
func (g *group) functions() (all []*function) {
	for _, file := range g.files() {
		if file != nil {
			all = append(all, file.functions...)
		}
	}
	return all
}

func (e *Edit) newScope(groups ...*group) *scope {
	s := &scope{symbols: map[string]*piece{startup: {}}, functions: map[string]*function{}}
	sums := map[string]*hasher{startup: {}}
	var whole hasher
	for _, g := range groups {
		embedded := e.filesDigest(g.embedded)
		whole.add(string(embedded))
		for _, file := range g.files() {
			if file == nil {
				return nil
			}
			whole.add(string(file.sum))
			for _, f := range file.functions {
				s.functions[f.name] = f
			}
			for _, part := range file.parts {
				if s.symbols[part.name] == nil {
					s.symbols[part.name], sums[part.name] = &piece{}, &hasher{}
				}
				symbol := s.symbols[part.name]
				symbol.refs = append(symbol.refs, part.refs...)
				symbol.seesLines = symbol.seesLines || part.seesLines
				symbol.seesCost = symbol.seesCost || part.seesCost
				symbol.seesSelf = symbol.seesSelf || part.seesSelf
				sums[part.name].add(string(part.sum))
				if part.embeds {
					sums[part.name].add(string(embedded))
				}
			}
		}
	}
	for name, symbol := range s.symbols {
		symbol.sum = sums[name].sum()
	}
	s.sum = whole.sum()
	return s
}

// isOpaque reports whether probes would not see all of the package's code, or
// it is not the user's own.
func (s *source) isOpaque() bool {
	isVendored := s.Module != nil && s.Module.Dir == ""
	return isVendored || len(s.CgoFiles) > 0 || len(s.Files()) > len(s.GoFiles)+len(s.EmbedFiles)
}

// parses reports whether the package and its tests parse.
func (s *source) parses() bool { return s.tested() != nil && s.external() != nil }

// testNames lists what go test runs, in its order.
func (s *source) testNames() []string {
	var names []string
	for _, file := range slices.Concat(s.tests.files(), s.xtests.files()) {
		if file == nil {
			continue
		}
		for _, f := range file.functions {
			if f.isTest || slices.Contains(file.examples, f.name) {
				names = append(names, f.name)
			}
		}
	}
	rank := func(name string) int { return strings.IndexByte("TFE", name[0]) }
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	// The package and its external tests may each have a test of one name.
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

// testFunction finds a function of the package's tests, and its scope.
func (s *source) testFunction(name string) (*function, *scope) {
	for _, in := range []*scope{s.external(), s.tested()} {
		if f := in.functions[name]; f != nil {
			return f, in
		}
	}
	return nil, nil
}

// isParallel reports whether a test, or a helper that it names, calls Parallel.
func (s *source) isParallel(test string) bool {
	f, in := s.testFunction(test)
	return f.isParallel || slices.ContainsFunc(f.refs, func(r ref) bool {
		helper := in.functions[r.name]
		return r.importPath == "" && helper != nil && helper.isParallel && !helper.isTest
	})
}
