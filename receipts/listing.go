package receipts

import (
	"context"
	"errors"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/git"
)

// listing says which files count, with what it takes to tell that it still does.
type listing struct {
	rulesEnv Digest   // the variables that say where git's configuration is
	rules    []rule   // the files that say what git tracks and ignores
	folders  []folder // all that git does not ignore, by prefix
	files    []File   // by comparePaths
	ignored  []string // files, and folders with a final slash, but not their content
}

type rule struct {
	path  string // absolute
	stamp uint64
}

type folder struct {
	prefix string // "" for the root, else with a final slash
	names  uint64 // the sum of its entries
	stamp  uint64 // 0 until it has settled
	// shift is how far the change time is ahead of the modification time. A new
	// entry moves both, while renaming the folder moves only the first.
	shift int64
}

var errListingChanged = errors.New("the listing changed")

// listingHolds reports whether the same files count as when t was listed.
func (t *Tree) listingHolds(ctx context.Context) bool {
	if t.rulesEnv != rulesEnv(t.repo) || slices.ContainsFunc(t.rules, func(r rule) bool { return stat(r.path).stamp != r.stamp }) {
		return false
	}
	root := openFolderAt(t.repo.Root)
	defer root.close()
	return nil == inChunks(ctx, t.folders, func(folders []folder) error {
		for i, known := range folders {
			if root.lstat(known.prefix+".").stamp == known.stamp {
				continue
			}
			// Editors and Mage make and remove files, which leaves the names as they were.
			now, _ := readFolder(t.repo.Root, known.prefix, t.taken)
			if now.names != known.names {
				return errListingChanged
			}
			folders[i] = now
			if now.stamp != 0 {
				t.mu.Lock()
				t.unsaved = true
				t.mu.Unlock()
			}
		}
		return nil
	})
}

func rulesEnv(repo *git.Repo) Digest { return Sum(append(git.ConfigEnv(), repo.Root)...) }

// readFolder returns a folder's record and its entries, less Sluice's own. One
// that cannot be read is as empty to a check as it is here.
func readFolder(root, prefix string, now time.Time) (folder, []fs.DirEntry) {
	abs := filepath.Join(root, filepath.FromSlash(prefix))
	st := lstat(abs)
	entries, _ := os.ReadDir(abs)
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return git.IsScratch(prefix + e.Name()) })
	names := fnv.New64a()
	for _, entry := range entries {
		_, _ = names.Write([]byte(entry.Name() + "/" + entry.Type().String()))
	}
	return folder{prefix: prefix, names: names.Sum64(), stamp: st.trusted(now), shift: st.changed - st.modified}, entries
}

// lister walks the disk and asks git only how to class what it finds, so a
// file that appears meanwhile cannot be taken for an ignored one.
type lister struct {
	listing
	root string
	now  time.Time
}

func list(ctx context.Context, repo *git.Repo, now time.Time) (listing, error) {
	l := lister{rulesEnv: rulesEnv(repo), root: repo.Root, now: now}
	if err := l.addRepo(ctx, repo, ""); err != nil {
		return listing{}, err
	}
	slices.SortFunc(l.folders, func(a, b folder) int { return strings.Compare(a.prefix, b.prefix) })
	slices.SortFunc(l.files, func(a, b File) int { return comparePaths(a.Path, b.Path) })
	slices.Sort(l.ignored)
	return l.listing, nil
}

func (l *lister) addRule(path string) {
	l.rules = append(l.rules, rule{path, stat(path).trusted(l.now)})
}

// addRepo lists the repository whose root has the prefix top.
func (l *lister) addRepo(ctx context.Context, repo *git.Repo, top string) error {
	tracked, ruleFiles, err := repo.Tracked(ctx)
	if err != nil {
		return err
	}
	for _, path := range ruleFiles {
		l.addRule(path)
	}
	for queue := []string{top}; len(queue) > 0; {
		var unknown []string // from the root of repo
		for ; len(queue) > 0; queue = queue[1:] {
			prefix := queue[0]
			record, entries := readFolder(l.root, prefix, l.now)
			if inner := l.repoAt(ctx, prefix, entries); inner != nil && prefix != top {
				if err := l.addRepo(ctx, inner, prefix); err != nil {
					return err
				}
				continue
			}
			l.folders = append(l.folders, record)
			for _, entry := range entries {
				path := prefix + entry.Name()
				if entry.Name() == ".gitignore" {
					l.addRule(filepath.Join(l.root, path))
				}
				switch isTracked := tracked[path[len(top):]]; {
				case entry.Name() == ".git", entry.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0:
				case isTracked && entry.IsDir():
					queue = append(queue, path+"/")
				case isTracked:
					l.files = append(l.files, File{Path: path, Tracked: true})
				case entry.IsDir():
					unknown = append(unknown, path[len(top):]+"/")
				default:
					unknown = append(unknown, path[len(top):])
				}
			}
		}
		ignored, err := repo.Ignored(ctx, unknown)
		if err != nil {
			return err
		}
		for _, path := range unknown {
			switch {
			case ignored[path]:
				l.ignored = append(l.ignored, top+path)
			case strings.HasSuffix(path, "/"):
				queue = append(queue, top+path)
			default:
				l.files = append(l.files, File{Path: top + path})
			}
		}
	}
	return nil
}

// repoAt returns the submodule or nested repository whose root a folder is, or nil.
func (l *lister) repoAt(ctx context.Context, prefix string, entries []fs.DirEntry) *git.Repo {
	if prefix == "" || !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" }) {
		return nil
	}
	repo, err := git.Open(ctx, filepath.Join(l.root, prefix))
	if err != nil || stat(filepath.Join(repo.CommonDir, "objects")).kind != kindFolder {
		return nil // a fixture that only looks like one
	}
	return repo
}
