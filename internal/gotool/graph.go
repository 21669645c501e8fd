package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Package is what go list says of a package. File names are relative to Dir.
type Package struct {
	ImportPath, Name, Dir string
	Standard, DepOnly     bool
	ForTest               string
	Module                *ModuleInfo
	Error                 *struct{ Err string }

	GoFiles, CgoFiles, IgnoredGoFiles, InvalidGoFiles, IgnoredOtherFiles []string
	CFiles, CXXFiles, MFiles, HFiles, FFiles, SFiles                     []string
	SwigFiles, SwigCXXFiles, SysoFiles                                   []string
	TestGoFiles, XTestGoFiles                                            []string

	EmbedPatterns, TestEmbedPatterns, XTestEmbedPatterns []string
	EmbedFiles, TestEmbedFiles, XTestEmbedFiles          []string

	Imports, TestImports, XTestImports []string
}

// ModuleInfo is the module that provides a package.
type ModuleInfo struct {
	Path, Version, Dir, GoMod, GoVersion string
	Replace                              *ModuleInfo
}

const listFields = "ImportPath,Name,Dir,Standard,DepOnly,ForTest,Module,Error," +
	"GoFiles,CgoFiles,IgnoredGoFiles,InvalidGoFiles,IgnoredOtherFiles,CFiles,CXXFiles,MFiles,HFiles,FFiles,SFiles," +
	"SwigFiles,SwigCXXFiles,SysoFiles,TestGoFiles,XTestGoFiles,EmbedPatterns,TestEmbedPatterns,XTestEmbedPatterns," +
	"EmbedFiles,TestEmbedFiles,XTestEmbedFiles,Imports,TestImports,XTestImports"

// Graph is a module's packages, and all that they and their tests import.
type Graph struct {
	Module   Module
	Own      []*Package          // what ./... matches, by import path
	Packages map[string]*Package // by import path

	ignores Ignores
}

// Load lists the module's packages. A package that does not build is listed
// with its Error; a module that does not load gives a [proc.ExitError].
func (m Module) Load(ctx context.Context, buildFlags []string) (*Graph, error) {
	args := slices.Concat([]string{"list", "-e", "-deps", "-test", "-buildvcs=false", "-json=" + listFields}, buildFlags, []string{"./..."})
	out, err := m.ask(ctx, args...)
	if err != nil {
		return nil, err
	}
	_, ignores := ModuleFiles(os.DirFS(m.Root), []string{path.Join(m.Dir, "go.mod")})
	g := &Graph{Module: m, Packages: map[string]*Package{}, ignores: ignores}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		p := new(Package)
		if err := decoder.Decode(p); err != nil {
			return nil, fmt.Errorf("reading go list's output: %w", err)
		}
		if p.Error != nil {
			if outage := unavailable(p.Error.Err); outage != nil {
				return nil, outage
			}
		}
		g.add(p)
	}
	slices.SortFunc(g.Own, func(a, b *Package) int { return strings.Compare(a.ImportPath, b.ImportPath) })
	return g, nil
}

// add records p. With -test, go list also prints each test's main package, and
// copies of packages, named "p [q.test]", that are built again for a test.
func (g *Graph) add(p *Package) {
	plain := func(importPath string) string {
		name, _, _ := strings.Cut(importPath, " [")
		return name
	}
	isCopy := plain(p.ImportPath) != p.ImportPath
	p.ImportPath = plain(p.ImportPath)
	if tested := g.Packages[strings.TrimSuffix(p.ImportPath, ".test")]; tested != nil && (isCopy || tested.Dir == p.Dir) {
		return
	}
	if isCopy && p.ImportPath == p.ForTest+"_test" {
		return
	}
	for _, imports := range [][]string{p.Imports, p.TestImports, p.XTestImports} {
		for i := range imports {
			imports[i] = plain(imports[i])
		}
	}
	g.Packages[p.ImportPath] = p
	// In a workspace, ./... also matches the modules below this one.
	if !p.DepOnly && !isCopy && (p.Module == nil || p.Module.Dir == g.Module.Abs()) {
		g.Own = append(g.Own, p)
	}
}

// Closure returns the packages outside the standard library that p's tests are
// built from, p among them, by import path.
func (g *Graph) Closure(p *Package) []*Package {
	seen := map[*Package]bool{p: true}
	closure := []*Package{p}
	for queue := slices.Concat(p.Imports, p.TestImports, p.XTestImports); len(queue) > 0; queue = queue[1:] {
		if dep := g.Packages[queue[0]]; dep != nil && !dep.Standard && !seen[dep] {
			seen[dep] = true
			closure = append(closure, dep)
			queue = append(queue, dep.Imports...)
		}
	}
	slices.SortFunc(closure, func(a, b *Package) int { return strings.Compare(a.ImportPath, b.ImportPath) })
	return closure
}

// Pinned returns module@version where p comes from the module cache, whose
// content go.sum fixes, and "" where it comes from a folder that can be edited.
func (p *Package) Pinned() string {
	from := p.Module
	if from != nil && from.Replace != nil {
		from = from.Replace
	}
	// A vendored package has a version, but its module has no folder.
	if from == nil || from.Version == "" || from.Dir == "" {
		return ""
	}
	return from.Path + "@" + from.Version
}

// HasTests reports whether p has test files.
func (p *Package) HasTests() bool { return len(p.TestGoFiles)+len(p.XTestGoFiles) > 0 }

// UsesOtherLanguages reports whether p is built with a C compiler, which may
// include any file, into code that may read any.
func (p *Package) UsesOtherLanguages() bool {
	return len(p.CgoFiles)+len(p.SwigFiles)+len(p.SwigCXXFiles) > 0
}

// Files returns the absolute paths of what p is built from, less its tests.
func (p *Package) Files() []string {
	return p.abs(p.GoFiles, p.CgoFiles, p.InvalidGoFiles, p.CFiles, p.CXXFiles, p.MFiles, p.HFiles, p.FFiles,
		p.SFiles, p.SwigFiles, p.SwigCXXFiles, p.SysoFiles, p.EmbedFiles)
}

// TestFiles returns the absolute paths of p's tests and what they embed, and of
// the files that only vet reads, since build constraints leave them out.
func (p *Package) TestFiles() []string {
	return p.abs(p.TestGoFiles, p.XTestGoFiles, p.TestEmbedFiles, p.XTestEmbedFiles, p.IgnoredGoFiles, p.IgnoredOtherFiles)
}

// Embeds returns the patterns, from Dir, of p's and its tests' go:embed lines.
func (p *Package) Embeds() []string {
	patterns := slices.Concat(p.EmbedPatterns, p.TestEmbedPatterns, p.XTestEmbedPatterns)
	for i := range patterns {
		patterns[i] = strings.TrimPrefix(patterns[i], "all:")
	}
	return patterns
}

func (p *Package) abs(lists ...[]string) []string {
	files := slices.Concat(lists...)
	for i, name := range files {
		files[i] = filepath.Join(p.Dir, name)
	}
	return files
}

// ImportPaths returns the import path of each package.
func ImportPaths(packages []*Package) []string {
	paths := make([]string, len(packages))
	for i, p := range packages {
		paths[i] = p.ImportPath
	}
	return paths
}
