package receipts

import (
	"path"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/glob"
)

// findEmptyFolders returns those that git does not ignore, and that no clone
// has, since none of the tree's files is under them.
func (t *Tree) findEmptyFolders() []string {
	filled := make(map[string]bool, len(t.folders))
	filled[""] = true
	for _, file := range t.files {
		addParents(filled, file.Path)
	}
	var empty []string
	for _, f := range t.folders {
		if filled[f.prefix] {
			continue
		}
		// Many a tool's cache ignores itself, with a .gitignore of "*".
		if _, ignoresItself := slices.BinarySearch(t.ignored, f.prefix+".gitignore"); !ignoresItself {
			empty = append(empty, strings.TrimSuffix(f.prefix, "/"))
		}
	}
	return empty
}

func (f *finder) addEmptyFolders(p Probe) {
	for _, name := range f.tree.emptyFolders() {
		if glob.Match(p.Pattern, name) && !glob.Set(p.Except).Match(name) {
			f.add(name, noContent(kindFolder), 0)
		}
	}
}

// withoutParents drops the folders above any of files, which say it all.
func withoutParents(folders, files []string) []string {
	parents := map[string]bool{}
	for _, file := range files {
		addParents(parents, file)
	}
	return slices.DeleteFunc(folders, func(name string) bool { return parents[name+"/"] })
}

// addParents adds the prefix of each folder above a file.
func addParents(prefixes map[string]bool, file string) {
	for prefix, _ := path.Split(file); !prefixes[prefix]; prefix, _ = path.Split(strings.TrimSuffix(prefix, "/")) {
		prefixes[prefix] = true
	}
}
