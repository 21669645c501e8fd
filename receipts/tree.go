package receipts

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/git"
)

// File is a file or a link that git does not ignore.
type File struct {
	Path    string // slash-separated, from the root of the work tree
	Digest  Digest
	Tracked bool

	link    bool
	settled bool // the stamp vouches for the digest
	stamp   uint64
}

// Tree is the fingerprint of a work tree at one moment: every file that git
// does not ignore, tracked or not, through submodules. It is safe for
// concurrent use.
type Tree struct {
	listing
	repo    *git.Repo
	taken   time.Time
	quietAt time.Time // when the last file to change will have settled

	digest       func() Digest
	emptyFolders func() []string

	mu      sync.Mutex
	beyond  *hashCache // what probes have read
	probed  map[string]func() (Reading, error)
	unsaved bool
}

// Scan fingerprints the work tree. It reads only the files whose status has
// changed since the last [Tree.Save], and starts git only if names have.
func Scan(ctx context.Context, repo *git.Repo) (*Tree, error) {
	known, beyond := loadIndex(repo.LocalDir(indexFile))
	if known.folders == nil { // a new work tree uses the same programs as the main one
		_, main := loadIndex(repo.MainLocalDir(indexFile))
		beyond.lent = main.files
	}
	return scan(ctx, repo, known, beyond)
}

// Rescan fingerprints the same work tree again, and leaves t as it is.
func (t *Tree) Rescan(ctx context.Context) (*Tree, error) {
	known := t.listing
	known.folders, known.files = slices.Clone(known.folders), slices.Clone(known.files)
	again, err := scan(ctx, t.repo, known, t.beyond)
	if err == nil {
		again.unsaved = again.unsaved || t.unsaved
	}
	return again, err
}

func scan(ctx context.Context, repo *git.Repo, known listing, beyond *hashCache) (*Tree, error) {
	t := &Tree{listing: known, repo: repo, taken: time.Now(), beyond: beyond, probed: map[string]func() (Reading, error){}}
	t.digest = sync.OnceValue(func() Digest { return t.DigestOf(func(File) bool { return true }) })
	t.emptyFolders = sync.OnceValue(t.findEmptyFolders)
	if !t.listingHolds(ctx) {
		fresh, err := list(ctx, repo, t.taken)
		if err != nil {
			return nil, err
		}
		pair(known.files, fresh.files, func(old, now *File) {
			if old != nil && now != nil {
				now.Digest, now.stamp, now.settled = old.Digest, old.stamp, old.settled
			}
		})
		t.listing, t.unsaved = fresh, true
	}
	if err := t.refresh(ctx); err != nil {
		return nil, err
	}
	return t, nil
}

// Files returns the files, folder by folder. The caller must not change them.
func (t *Tree) Files() []File { return t.files }

// Digest covers the path, type, execute bit and content of every file.
func (t *Tree) Digest() Digest { return t.digest() }

// DigestOf is [Tree.Digest] over the files that counts accepts.
func (t *Tree) DigestOf(counts func(File) bool) Digest {
	s := newSummer()
	for _, file := range t.files {
		if counts(file) {
			s.add(file.Path, file.Digest)
		}
	}
	return s.digest()
}

// File looks a file up by its path.
func (t *Tree) File(name string) (File, bool) {
	i, ok := t.search(name)
	if !ok {
		return File{}, false
	}
	return t.files[i], true
}

// FilesIn returns the files directly in a folder.
func (t *Tree) FilesIn(dir string) []File {
	prefix := strings.TrimPrefix(dir+"/", "./")
	first, _ := t.search(prefix)
	end, _ := t.search(prefix + "\xff\xff")
	return t.files[first:end]
}

func (t *Tree) search(name string) (int, bool) {
	return slices.BinarySearchFunc(t.files, name, func(f File, name string) int { return comparePaths(f.Path, name) })
}

// HasFolder reports whether dir is a folder of the work tree that git does not ignore.
func (t *Tree) HasFolder(dir string) bool {
	_, ok := slices.BinarySearchFunc(t.folders, dir+"/", func(f folder, prefix string) int { return strings.Compare(f.prefix, prefix) })
	return ok || dir == "."
}

// Name returns what a key calls an absolute path: its way from the root, so
// that it is the same in any clone.
func (t *Tree) Name(abs string) string {
	rel, err := filepath.Rel(t.repo.Root, abs)
	if err != nil {
		return abs
	}
	return filepath.ToSlash(rel)
}

func (t *Tree) abs(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(t.repo.Root, filepath.FromSlash(name))
}

// comparePaths orders by folder and then by name, which keeps a folder's files together.
func comparePaths(a, b string) int {
	aDir, aName := path.Split(a)
	bDir, bName := path.Split(b)
	return cmp.Or(strings.Compare(aDir, bDir), strings.Compare(aName, bName))
}

// pair walks two sorted lists in step. A file that one side lacks is nil there.
func pair(before, after []File, each func(old, now *File)) {
	for len(before)+len(after) > 0 {
		switch {
		case len(before) > 0 && len(after) > 0 && before[0].Path == after[0].Path:
			each(&before[0], &after[0])
			before, after = before[1:], after[1:]
		case len(after) == 0 || len(before) > 0 && comparePaths(before[0].Path, after[0].Path) < 0:
			each(&before[0], nil)
			before = before[1:]
		default:
			each(nil, &after[0])
			after = after[1:]
		}
	}
}
