// Package project proposes a first pipeline from the manifests of a repository.
// It proposes only commands that the project itself has configured or that its
// toolchain ships with, and it runs none of them.
package project

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/gotool"
)

// Pipeline is a proposal for pipeline.toml.
type Pipeline struct {
	Groups []Group
	Setup  []string // commands that prepare a new worktree
	// Unread has a sentence for each manifest that could not be understood.
	Unread []string
}

// Group is the checks that come from one manifest.
type Group struct {
	Source string // such as "package.json"
	Checks []config.Check
}

// survey is a look at one repository.
type survey struct {
	Pipeline
	tree  fs.FS
	files []string
	ids   map[string]bool // taken, in lower case
}

// Detect looks at the given files of tree, which are those that git does not ignore.
func Detect(tree fs.FS, files []string) Pipeline {
	s := &survey{tree: tree, files: slices.Sorted(slices.Values(files)), ids: map[string]bool{}}
	s.golang()
	for _, dir := range s.outermost("package.json") {
		s.node(dir)
	}
	for _, dir := range s.outermost("Cargo.toml") {
		s.rust(dir)
	}
	for _, dir := range s.outermost("pyproject.toml") {
		s.python(dir)
	}
	return s.Pipeline
}

func (s *survey) has(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, found := slices.BinarySearch(s.files, path.Join(dir, name))
		return found
	})
}

// outermost returns the folders of the project's own that hold a manifest and
// lie under no other that does.
func (s *survey) outermost(manifest string) []string {
	var dirs []string
	for _, file := range s.files {
		if path.Base(file) != manifest || isSample(file) {
			continue
		}
		nested := false
		for dir := path.Dir(file); dir != "." && !nested; {
			dir = path.Dir(dir)
			nested = s.has(dir, manifest)
		}
		if !nested {
			dirs = append(dirs, path.Dir(file))
		}
	}
	return dirs
}

func isSample(file string) bool {
	return gotool.Skipped(file) || slices.ContainsFunc(strings.Split(file, "/"), func(name string) bool {
		return slices.Contains([]string{"node_modules", "examples", "example", "fixtures", "templates", "third_party"}, name)
	})
}

// add records a group, giving each check an id that is valid and not yet taken.
func (s *survey) add(source string, checks ...config.Check) {
	for i := range checks {
		checks[i].ID = s.freeID(checks[i].ID)
	}
	if len(checks) > 0 {
		s.Groups = append(s.Groups, Group{Source: source, Checks: checks})
	}
}

// command returns a check that runs in dir. A quick one is in the light tier too.
func command(dir, name, run string, quick bool) config.Check {
	c := config.Check{ID: name, Dir: dir, Run: run}
	if dir != "." {
		c.ID = path.Base(dir) + ":" + name
	}
	if quick {
		c.Light = run
	}
	return c
}
