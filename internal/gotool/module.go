// Package gotool holds what is special to Go: where the modules are, what a
// package is built from, how to run gofmt, vet, tidy and the tests, and what
// those tests read. It asks the go command and does not second-guess it.
package gotool

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/sluice/sluice/internal/proc"
)

// Module is one Go module of a work tree.
type Module struct {
	Root string   // the work tree, absolute
	Dir  string   // slash-separated, from Root; "." for the top
	Env  []string // for the go command; nil for [proc.Environ]
}

// SkippedName reports whether the go command passes over a folder of this name.
func SkippedName(name string) bool {
	return name == "vendor" || name == "testdata" || strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".")
}

// Skipped reports whether the go command passes over a slash-separated path.
func Skipped(file string) bool {
	for name := range strings.SplitSeq(file, "/") {
		if SkippedName(name) {
			return true
		}
	}
	return false
}

// IsModuleFile reports whether file is the go.mod of a module to check.
func IsModuleFile(file string) bool {
	return (file == "go.mod" || strings.HasSuffix(file, "/go.mod")) && !Skipped(file)
}

// IsManifest reports whether file says which code a build takes.
func IsManifest(file string) bool {
	switch path.Base(file) {
	case "go.mod", "go.sum", "go.work", "go.work.sum":
		return true
	case "modules.txt":
		return path.Base(path.Dir(file)) == "vendor"
	}
	return false
}

// IsSource reports whether the go command would build from a file of this name.
func IsSource(file string) bool {
	switch path.Ext(file) {
	case ".go", ".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".m", ".s", ".S", ".sx",
		".f", ".F", ".for", ".f90", ".swig", ".swigcxx", ".syso", ".pgo":
		return true
	}
	return false
}

// Modules returns the modules among files, which are slash-separated paths
// from root. One that its go.work does not list is built on its own.
func Modules(root string, files, env []string) []Module {
	if env == nil {
		env = proc.Environ()
	}
	var modules []Module
	for _, file := range files {
		if !IsModuleFile(file) {
			continue
		}
		m := Module{Root: root, Dir: path.Dir(file), Env: env}
		if work := m.WorkFile(); work != "" && leavesOut(work, m.Abs()) {
			m.Env = append(slices.Clip(env), "GOWORK=off")
		}
		modules = append(modules, m)
	}
	return modules
}

// Abs returns the module's folder.
func (m Module) Abs() string { return filepath.Join(m.Root, filepath.FromSlash(m.Dir)) }

// WorkFile returns the go.work that governs the module, or "".
func (m Module) WorkFile() string {
	switch work := Getenv(m.Env, "GOWORK"); work {
	case "off":
		return ""
	case "", "auto":
	default:
		return work
	}
	for dir := m.Abs(); ; dir = filepath.Dir(dir) {
		work := filepath.Join(dir, "go.work")
		if info, err := os.Stat(work); err == nil && !info.IsDir() {
			return work
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// leavesOut reports whether the go.work file is valid and does not use dir.
func leavesOut(workFile, dir string) bool {
	text, _ := os.ReadFile(workFile)
	work, err := modfile.ParseWork(workFile, text, nil)
	return err == nil && !slices.ContainsFunc(work.Use, func(use *modfile.Use) bool {
		used, _ := filepath.EvalSymlinks(namedFolder{filepath.Dir(workFile), use.Path}.resolved())
		return used == dir
	})
}

// Manifests returns the files, present or not, that decide which code the
// module is built with: its own, its workspace's, and the go.mod of each
// folder that those name.
func (m Module) Manifests() []string {
	files, folders := m.manifests()
	for _, f := range folders {
		files = append(files, filepath.Join(f.resolved(), "go.mod"))
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// AbsoluteFolders returns the folders that the manifests name by an absolute
// path, which are the same ones wherever the work tree is.
func (m Module) AbsoluteFolders() (dirs []string) {
	_, folders := m.manifests()
	for _, f := range folders {
		if filepath.IsAbs(f.path) {
			dirs = append(dirs, f.resolved())
		}
	}
	return dirs
}

// namedFolder is the path in a replace or use line of a file in from.
type namedFolder struct{ from, path string }

func (f namedFolder) resolved() string {
	if filepath.IsAbs(f.path) {
		return filepath.Clean(f.path)
	}
	return filepath.Join(f.from, f.path)
}

func (m Module) manifests() (files []string, folders []namedFolder) {
	dir := m.Abs()
	files = []string{filepath.Join(dir, "go.mod"), filepath.Join(dir, "go.sum"), filepath.Join(dir, "vendor", "modules.txt")}
	addReplaced := func(from string, replaces []*modfile.Replace) {
		for _, r := range replaces {
			if r.New.Version == "" {
				folders = append(folders, namedFolder{from, r.New.Path})
			}
		}
	}
	text, _ := os.ReadFile(files[0])
	if mod, err := modfile.Parse(files[0], text, nil); err == nil {
		addReplaced(dir, mod.Replace)
	}
	if workFile := m.WorkFile(); workFile != "" {
		workDir := filepath.Dir(workFile)
		files = append(files, workFile, filepath.Join(workDir, "vendor", "modules.txt"))
		text, _ := os.ReadFile(workFile)
		if work, err := modfile.ParseWork(workFile, text, nil); err == nil {
			addReplaced(workDir, work.Replace)
			for _, use := range work.Use {
				folders = append(folders, namedFolder{workDir, use.Path})
			}
		}
	}
	return files, folders
}

// Getenv returns the value that a process started with env would see.
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if key, value, _ := strings.Cut(entry, "="); key == name {
			return value
		}
	}
	return ""
}
