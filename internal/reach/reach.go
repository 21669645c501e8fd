// Package reach runs only the Go tests that an edit can reach, and promises
// that a test which it leaves out has passed on everything that it depends on.
//
// Tests run from copies of the source with a probe at the top of each function,
// a few tests to a process. What a passing process executed, named, read and
// started is kept as a list of facts, and its tests run again once one of those
// no longer holds. A process shares no memory with another, so a cache or a
// sync.Once cannot hide a dependency. Where nothing is known, the whole package
// runs. A failure that the probes or the splitting could have caused is put to
// the plain go test before it is reported.
package reach

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/gotool"
)

// Change is a file that differs from the base, and may have been deleted.
type Change struct {
	Path   string // absolute
	Before []byte // a Go file's text in the base; nil where new or unknown
}

// AltersImports reports whether the change can alter which packages a module needs.
func (c Change) AltersImports() bool {
	if filepath.Ext(c.Path) != ".go" {
		return false
	}
	before, after := c.parse()
	return before == nil || after == nil || before.header != after.header || !slices.Equal(before.imported, after.imported)
}

// parse returns nil for a side that is missing or does not parse.
func (c Change) parse() (before, after *goFile) {
	if c.Before == nil {
		return nil, nil
	}
	now, _ := os.ReadFile(c.Path)
	return parseFile(c.Path, c.Before, nil), parseFile(c.Path, now, nil)
}

// Edit is a set of changes, as one module sees them.
type Edit struct {
	graph    *gotool.Graph
	settings gotool.Settings
	store    store
	taken    time.Time

	changes  map[string]Change
	cosmetic map[string]bool // Go files in which only comments and spacing changed
	code     []string        // the changes that are neither cosmetic nor prose
	data     []string        // those of code that no package is built from
	prose    []string
	// touched holds each changed file and the folders above it, and editedDirs
	// the folders in which source changed by more than comments.
	touched, editedDirs map[string]bool
	// foreign is set where source changed that no package here is built from.
	foreign bool

	sources memo[*gotool.Package, *source]
	disk    memo[string, digest]

	blindspotsMu sync.Mutex
	blindspots   gotool.Blindspots
}

// NewEdit sorts changes by what they can affect. Records are kept in storeDir,
// which need not exist or be writable. Where it is "", none is read or kept.
func NewEdit(graph *gotool.Graph, settings gotool.Settings, changes []Change, storeDir string) *Edit {
	e := &Edit{
		graph: graph, settings: settings, store: store(storeDir), taken: time.Now(),
		changes: map[string]Change{}, cosmetic: map[string]bool{},
		touched: map[string]bool{}, editedDirs: map[string]bool{},
	}
	embedded, ignored, dirs := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, p := range graph.Packages {
		dirs[p.Dir] = true
		for _, name := range slices.Concat(p.EmbedFiles, p.TestEmbedFiles, p.XTestEmbedFiles) {
			embedded[filepath.Join(p.Dir, name)] = true
		}
		for _, name := range p.IgnoredGoFiles {
			ignored[filepath.Join(p.Dir, name)] = true
		}
	}
	for _, change := range changes {
		file := change.Path
		e.changes[file] = change
		for above := file; !e.touched[above]; above = filepath.Dir(above) {
			e.touched[above] = true
		}
		isData := !gotool.IsSource(file) || gotool.Skipped(e.rel(file)) || graph.Ignored(file) || ignored[file] || embedded[file]
		switch {
		case !embedded[file] && IsProse(e.rel(file)) && exists(file):
			e.prose = append(e.prose, file)
		case isData:
			e.code, e.data = append(e.code, file), append(e.data, file)
		case isCosmetic(change):
			e.cosmetic[file] = true
		default:
			e.code = append(e.code, file)
			e.editedDirs[filepath.Dir(file)] = true
			e.foreign = e.foreign || !dirs[filepath.Dir(file)] && !strings.HasSuffix(file, "_test.go")
		}
	}
	return e
}

// IsProse reports whether a file is documentation, which a test is taken to
// read only where that was seen or the test names it.
func IsProse(file string) bool {
	return !strings.Contains("/"+file, "/testdata/") &&
		slices.Contains([]string{".md", ".rst", ".adoc"}, filepath.Ext(file))
}

func isCosmetic(change Change) bool {
	before, after := change.parse()
	// Cgo compiles a comment.
	return before != nil && after != nil && before.sum == after.sum && !slices.Contains(after.imported, "C")
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

// stoodStill reports whether no one has written to files since the edit was taken in.
func (e *Edit) stoodStill(files []string) bool {
	return !slices.ContainsFunc(files, func(file string) bool { return !exists(file) || writtenSince(e.taken, file) })
}

// clockTick is how far the clock of a file system can lag.
const clockTick = 10 * time.Millisecond

func writtenSince(start time.Time, file string) bool {
	info, err := os.Stat(file)
	return err == nil && !info.IsDir() && info.ModTime().After(start.Add(-clockTick)) && info.ModTime().Before(time.Now())
}

// rel returns a slash-separated path from the root of the work tree.
func (e *Edit) rel(file string) string {
	rel, err := filepath.Rel(e.graph.Module.Root, file)
	if err != nil {
		return file
	}
	return filepath.ToSlash(rel)
}

func (e *Edit) abs(rel string) string {
	return filepath.Join(e.graph.Module.Root, filepath.FromSlash(rel))
}

// affected returns the set of the module's packages that files can affect.
func (e *Edit) affected(files []string) map[*gotool.Package]bool {
	set := map[*gotool.Package]bool{}
	packages, _ := e.graph.Affected(files)
	for _, p := range packages {
		set[p] = true
	}
	return set
}

// editable returns the packages of p's tests that come from no module cache.
func (e *Edit) editable(p *gotool.Package) []*gotool.Package {
	return slices.DeleteFunc(e.graph.Closure(p), func(q *gotool.Package) bool { return q.Pinned() != "" })
}

// settingsKey covers what decides how every package of the module is built.
func (e *Edit) settingsKey(args []string, salt string) digest {
	var h hasher
	h.add(e.graph.Module.Dir, salt)
	h.add(args...)
	h.addMap(e.settings.Effective())
	return h.sum()
}

// manifestsSum leaves out go.sum, which cannot change what a version holds.
func (e *Edit) manifestsSum() digest {
	var h hasher
	for _, file := range e.graph.Module.Manifests() {
		if filepath.Ext(file) != ".sum" {
			h.add(string(e.onDisk(file)))
		}
	}
	return h.sum()
}

// isBlind reports whether p's tests can read a file without the tracer's seeing it.
func (e *Edit) isBlind(p *gotool.Package) bool {
	e.blindspotsMu.Lock()
	defer e.blindspotsMu.Unlock()
	return e.blindspots.In(e.graph, p)
}

// memo computes each value once, for any number of goroutines.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() V
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	m.mu.Lock()
	value, ok := m.values[key]
	if !ok {
		if m.values == nil {
			m.values = map[K]func() V{}
		}
		value = sync.OnceValue(compute)
		m.values[key] = value
	}
	m.mu.Unlock()
	return value()
}
