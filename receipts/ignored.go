package receipts

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/glob"
)

// HasStrays reports whether [Tree.Strays] would return any.
func (t *Tree) HasStrays() bool { return len(t.ignored) > 0 || len(t.emptyFolders()) > 0 }

// Strays returns what no clone would have: ignored files and folders, and empty folders.
func (t *Tree) Strays() []string {
	strays := slices.Clone(t.emptyFolders())
	keep := func(name string) bool {
		strays = append(strays, name)
		return true
	}
	_ = t.WalkIgnored(keep, func(name string) error {
		keep(name)
		return nil
	})
	return strays
}

// WalkIgnored calls visit with the path of each file that git ignores, going
// only into the folders that enter accepts.
func (t *Tree) WalkIgnored(enter func(dir string) bool, visit func(name string) error) error {
	each := func(_, name string) error { return visit(name) }
	for _, entry := range t.ignored {
		var err error
		if dir, isFolder := strings.CutSuffix(entry, "/"); !isFolder {
			err = visit(entry)
		} else if enter(dir) {
			err = walk(t.abs(dir), dir, enter, each)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *finder) addIgnored(p Probe) error {
	except := glob.Set(p.Except)
	enter := func(dir string) bool {
		if except.Match(dir) {
			return false
		}
		if p.Pattern != "" {
			return glob.MayMatchBelow(p.Pattern, dir)
		}
		var made int64
		if born := Born(f.tree.abs(dir)); !born.IsZero() {
			made = born.UnixNano()
		}
		f.add(dir, noContent(kindFolder), made)
		return true
	}
	return f.tree.WalkIgnored(enter, func(name string) error {
		if except.Match(name) || p.Pattern != "" && !glob.Match(p.Pattern, name) {
			return nil
		}
		return f.addFile(f.tree.abs(name), name)
	})
}

// walk visits all but folders under abs, which is known as name. It follows no
// link to a folder, so it cannot loop.
func walk(abs, name string, enter func(dir string) bool, visit func(abs, name string) error) error {
	entries, _ := os.ReadDir(abs)
	for _, entry := range entries {
		var err error
		switch childAbs, child := filepath.Join(abs, entry.Name()), path.Join(name, entry.Name()); {
		case entry.Name() == ".git", git.IsScratch(child):
		case !entry.IsDir():
			err = visit(childAbs, child)
		case enter(child):
			err = walk(childAbs, child, enter, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
