package reach

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/gotool"
)

// kind says what a fact is about.
type kind string

const (
	kindBody    kind = "body"    // a function that ran
	kindLines   kind = "lines"   // where that function stands in its file
	kindSymbol  kind = "symbol"  // a constant, type, variable or signature that was named
	kindCode    kind = "code"    // a whole package, comments aside
	kindFiles   kind = "files"   // a whole package that was not parsed
	kindPath    kind = "path"    // a file or a folder that was read
	kindImports kind = "imports" // which packages are linked, and go.mod
	kindData    kind = "data"    // every changed file that no package is built from
	kindBlind   kind = "blind"   // the same, if the tests can read behind the tracer's back
	kindTree    kind = "tree"    // every changed file
)

// subject is something that a test can depend on.
type subject struct {
	Kind    kind   `json:"k"`
	Package string `json:"p,omitempty"` // an import path; with "_test" for external tests
	Name    string `json:"n,omitempty"` // of a declaration, or a path from the root
}

// fact is the state that a subject was in when a test passed.
type fact struct {
	subject
	Sum digest `json:"s"`
}

// view is the tree as the tests of one package see it.
type view struct {
	*Edit
	under *source // the package under test
	sums  memo[subject, digest]
}

func (v *view) externalPath() string { return v.under.ImportPath + "_test" }

// packageOf returns the package that holds the scope of this path, or nil.
func (v *view) packageOf(importPath string) *gotool.Package {
	if importPath == v.externalPath() {
		return v.under.Package
	}
	return v.graph.Packages[importPath]
}

// scope returns nil for a package that is gone or does not parse.
func (v *view) scope(importPath string) *scope {
	switch p := v.packageOf(importPath); {
	case p == nil:
		return nil
	case importPath == v.externalPath():
		return v.under.external()
	case p == v.under.Package:
		return v.under.tested()
	default:
		return v.source(p).imported()
	}
}

// now returns the state that a subject is in.
func (v *view) now(s subject) digest {
	return v.sums.get(s, func() digest {
		switch s.Kind {
		case kindPath:
			return v.onDisk(v.abs(s.Name))
		case kindImports:
			return v.importsSum()
		case kindData, kindBlind:
			return v.filesDigest(slices.Concat(v.data, v.namedProse()))
		case kindTree:
			return v.filesDigest(v.code)
		case kindFiles:
			return v.packageDigest(v.filesOf(v.packageOf(s.Package)))
		default:
			return v.scope(s.Package).sumOf(s)
		}
	})
}

func (in *scope) sumOf(s subject) digest {
	switch {
	case in == nil:
		return ""
	case s.Kind == kindCode:
		return in.sum
	case s.Kind == kindSymbol && in.symbols[s.Name] != nil:
		return in.symbols[s.Name].sum
	case s.Kind == kindBody && in.functions[s.Name] != nil:
		return in.functions[s.Name].sum
	case s.Kind == kindLines && in.functions[s.Name] != nil:
		return in.functions[s.Name].lines
	}
	return ""
}

// filesOf lists what p is built from: with its tests, if it is under test.
func (v *view) filesOf(p *gotool.Package) []string {
	switch p {
	case nil:
		return nil
	case v.under.Package:
		return append(p.Files(), p.TestFiles()...)
	default:
		return p.Files()
	}
}

// packageDigest takes a file whose comments alone changed to be as in the base.
func (e *Edit) packageDigest(files []string) digest {
	var h hasher
	for _, file := range files {
		sum := e.onDisk(file)
		if e.cosmetic[file] {
			sum = digestOf(e.changes[file].Before)
		}
		h.add(filepath.Base(file), string(sum))
	}
	return h.sum()
}

// importsSum covers the standard library too: linking image/png is enough to
// change what image.Decode does.
func (v *view) importsSum() digest {
	linked := map[string]string{}
	queue := slices.Concat([]string{v.under.ImportPath}, v.under.TestImports, v.under.XTestImports)
	for ; len(queue) > 0; queue = queue[1:] {
		if _, seen := linked[queue[0]]; seen {
			continue
		}
		linked[queue[0]] = ""
		if p := v.graph.Packages[queue[0]]; p != nil {
			linked[queue[0]] = p.Pinned()
			queue = append(queue, p.Imports...)
		}
	}
	var h hasher
	h.addMap(linked)
	h.add(string(v.manifestsSum()))
	return h.sum()
}

func (v *view) holds(f fact) bool {
	return v.now(f.subject) == f.Sum || f.Kind == kindBlind && !v.isBlind(v.under.Package)
}

// concerns reports whether the edit itself, and not an earlier commit, can have
// changed a subject in a way that the import graph does not show.
func (v *view) concerns(s subject) bool {
	switch s.Kind {
	case kindPath:
		return v.touched[v.abs(s.Name)]
	case kindData, kindBlind:
		return len(v.data) > 0 || len(v.namedProse()) > 0
	case kindTree:
		return len(v.code) > 0
	case kindLines:
		p := v.packageOf(s.Package)
		return p != nil && v.touched[p.Dir]
	case kindCode, kindFiles:
		p := v.packageOf(s.Package)
		return p != nil && v.isEdited(p)
	}
	return false
}

// isEdited reports whether more than comments changed in p's folder or in what
// it embeds.
func (e *Edit) isEdited(p *gotool.Package) bool {
	return e.editedDirs[p.Dir] || slices.ContainsFunc(e.source(p).product.embedded, func(file string) bool { return e.touched[file] })
}

// productChanges lists the changes that a program can be built from.
func (e *Edit) productChanges() []string {
	return slices.DeleteFunc(slices.Clone(e.code), func(file string) bool { return strings.HasSuffix(file, "_test.go") })
}

// why says, for a person, that a subject changed.
func (s subject) why() string {
	name := path.Base(s.Package) + "." + s.Name
	switch s.Kind {
	case kindBody:
		return "it runs " + name + ", which changed"
	case kindLines:
		return "it sees line numbers, and " + name + " moved"
	case kindSymbol:
		if s.Name == startup {
			return "the initialisation of " + s.Package + " changed"
		}
		return "it uses " + name + ", which changed"
	case kindCode, kindFiles:
		return "it may depend on any of " + strings.TrimSuffix(s.Package, "_test") + ", which changed"
	case kindPath:
		return "it reads " + s.Name + ", which changed"
	case kindImports:
		return "its imports or go.mod changed"
	default:
		return "not all that it reads can be seen, and a file changed"
	}
}
