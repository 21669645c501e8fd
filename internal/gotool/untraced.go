package gotool

import (
	"bytes"
	"go/parser"
	"go/token"
	"os"
	"path"
	"slices"
	"strings"
)

// untracedCalls returns the calls into a package that reach a file or start a
// program where the tracer cannot see. A link counts, since a read through one
// that is gone afterwards cannot be placed. So does an [os.Root], whose methods
// hide links and log a path that is wrong after a change of folder.
func untracedCalls(importPath string) []string {
	switch importPath {
	case "os":
		return []string{"Symlink", "Link(", "Readlink", "CopyFS", "OpenRoot"}
	case "io/fs":
		return []string{"ReadLink"}
	case "syscall", "golang.org/x/sys/unix":
		return []string{
			"Open", "Exec", "ForkExec", "StartProcess", "Stat(", "Lstat", "Fstatat", "Statx(", "Access", "Faccessat",
			"Readlink", "Symlink", "Link", "Syscall", "RawSyscall",
		}
	case "plugin":
		return []string{"Open"}
	}
	return nil
}

// untracedEntries returns the calls into a package that add an entry to a
// folder where the tracer cannot see.
func untracedEntries(importPath string) []string {
	switch importPath {
	case "os":
		return []string{"Mkdir(", "MkdirTemp", "OpenRoot"}
	case "io/ioutil":
		return []string{"TempDir"}
	case "syscall", "golang.org/x/sys/unix":
		return []string{"Mkdir", "Mkfifo", "Mknod"}
	case "net":
		return []string{`Listen("unix`, `ListenPacket("unix`, "ListenUnix"}
	}
	return nil
}

// Blindspots finds code that can use files without the tracer's seeing it.
// The zero value is ready to use, by one goroutine at a time.
type Blindspots struct{ readers, makers map[*Package]bool }

// In reports whether the tests of p are built from code that can read unseen.
func (b *Blindspots) In(g *Graph, p *Package) bool {
	if b.readers == nil {
		b.readers = map[*Package]bool{}
	}
	closure := g.Closure(p)
	return slices.ContainsFunc(closure, (*Package).UsesOtherLanguages) || callSet(untracedCalls).inTests(p, closure, b.readers)
}

// MakesEntries reports whether they are built from code that can add to a folder unseen.
func (b *Blindspots) MakesEntries(g *Graph, p *Package) bool {
	if b.makers == nil {
		b.makers = map[*Package]bool{}
	}
	return callSet(untracedEntries).inTests(p, g.Closure(p), b.makers)
}

// callSet gives the starts of the calls to look for, by the package called.
type callSet func(importPath string) []string

// inTests keeps in known what it finds in each library.
func (c callSet) inTests(p *Package, closure []*Package, known map[*Package]bool) bool {
	inLibrary := func(library *Package) bool {
		found, ok := known[library]
		if !ok {
			// x/sys only offers the calls; it is their callers that count.
			found = !strings.HasPrefix(library.ImportPath, "golang.org/x/sys/") && c.inFiles(library.Imports, library.abs(library.GoFiles))
			known[library] = found
		}
		return found
	}
	return c.inFiles(slices.Concat(p.TestImports, p.XTestImports), p.abs(p.TestGoFiles, p.XTestGoFiles)) ||
		slices.ContainsFunc(closure, inLibrary)
}

func (c callSet) inFiles(imports, files []string) bool {
	risky := func(importPath string) bool { return c(importPath) != nil }
	return slices.ContainsFunc(imports, risky) && slices.ContainsFunc(files, c.inFile)
}

func (c callSet) inFile(file string) bool {
	text, err := os.ReadFile(file)
	if err != nil {
		return true
	}
	header, err := parser.ParseFile(token.NewFileSet(), file, text, parser.ImportsOnly)
	if err != nil {
		return true
	}
	for _, spec := range header.Imports {
		importPath := strings.Trim(spec.Path.Value, "\"`")
		prefix := path.Base(importPath) + "."
		if spec.Name != nil {
			prefix = strings.TrimPrefix(spec.Name.Name+".", "..") // a dot import needs none
		}
		for _, call := range c(importPath) {
			if bytes.Contains(text, []byte(prefix+call)) {
				return true
			}
		}
	}
	return false
}
