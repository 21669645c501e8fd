package gotool

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// Ignores holds the paths in the ignore lines of go.mod files, by the folder of
// each module. The go command passes over those as it does over testdata.
type Ignores map[string][]string

// IgnoreLines returns the paths that the text of a go.mod ignores.
func IgnoreLines(manifest []byte) (paths []string) {
	if mod, err := modfile.ParseLax("go.mod", manifest, nil); err == nil {
		for _, line := range mod.Ignore {
			paths = append(paths, line.Path)
		}
	}
	return paths
}

// ModuleFiles returns those of files that are the go.mod of a module to check,
// and what these ignore.
func ModuleFiles(tree fs.FS, files []string) (manifests []string, ignores Ignores) {
	all := Ignores{}
	for _, file := range files {
		if IsModuleFile(file) {
			text, _ := fs.ReadFile(tree, file)
			// A module that ignores all of itself may only be there to hold others.
			lines := slices.DeleteFunc(IgnoreLines(text), ignoresAll)
			manifests, all[path.Dir(file)] = append(manifests, file), lines
			if len(lines) > 0 {
				ignores = all // most trees have none, and then cost nothing to ask
			}
		}
	}
	return slices.DeleteFunc(manifests, ignores.Match), ignores
}

// Ignored reports whether the module's own go.mod ignores an absolute path.
func (g *Graph) Ignored(file string) bool {
	rel, err := filepath.Rel(g.Module.Root, file)
	return err == nil && g.ignores.Match(filepath.ToSlash(rel))
}

// Match reports whether a slash-separated path is in an ignored folder. A line
// has no say inside a nested module.
func (ig Ignores) Match(file string) bool {
	if len(ig) == 0 {
		return false
	}
	file = "/" + file
	lines, top := ig["."], 0
	for end := 1; end < len(file); end++ {
		if file[end] != '/' {
			continue
		}
		if slices.ContainsFunc(lines, func(line string) bool { return ignoresFolder(line, file[top:end]) }) {
			return true
		}
		if nested, ok := ig[file[1:end]]; ok {
			lines, top = nested, end
		}
	}
	return false
}

// Hides reports whether one ignore line of the module in dir holds for a file of it.
func Hides(dir, line, file string) bool {
	return ignoresAll(line) || Ignores{dir: {line}}.Match(file)
}

func ignoresAll(line string) bool { return ignoresFolder(line, "/.") }

// ignoresFolder takes a folder from its module's top, with a leading slash.
func ignoresFolder(line, dir string) bool {
	line, atTop := strings.CutPrefix(line, "./")
	line = strings.TrimSuffix("/"+strings.Trim(line, "/"), "/") + "/"
	if atTop {
		return strings.HasPrefix(dir+"/", line)
	}
	return strings.Contains(dir+"/", line)
}
