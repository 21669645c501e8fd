package reach_test

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/reach"
)

// project is a module on disk, with a base to which edits can be undone.
type project struct {
	t        *testing.T
	module   gotool.Module
	settings gotool.Settings
	store    string
	base     map[string][]byte
	changed  map[string]bool
}

func newProject(t *testing.T, archive string) *project {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := &project{t: t, store: t.TempDir(), base: map[string][]byte{}, changed: map[string]bool{}}
	p.module = gotool.Modules(root, []string{"go.mod"}, nil)[0]
	for _, file := range txtar.Parse([]byte("-- go.mod --\nmodule m\n\ngo 1.27\n" + archive)).Files {
		p.write(file.Name, file.Data)
	}
	if p.settings, err = p.module.Settings(t.Context()); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *project) path(name string) string { return filepath.Join(p.module.Root, name) }

// write sets a file's text, or removes the file for nil.
func (p *project) write(name string, text []byte) {
	p.t.Helper()
	p.changed[name] = true
	err := os.RemoveAll(p.path(name))
	if text != nil {
		past := time.Now().Add(-time.Second)
		err = errors.Join(os.MkdirAll(filepath.Dir(p.path(name)), 0o777), os.WriteFile(p.path(name), text, 0o666), os.Chtimes(p.path(name), past, past))
	}
	if err != nil {
		p.t.Fatal(err)
	}
}

// replace edits a file. An empty old appends, to a new file too.
func (p *project) replace(name, old, with string) {
	p.t.Helper()
	text, err := os.ReadFile(p.path(name))
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist), !strings.Contains(string(text), old):
		p.t.Fatalf("%s does not hold %q: %v", name, old, err)
	case old == "":
		p.write(name, append(text, with...))
	default:
		p.write(name, []byte(strings.Replace(string(text), old, with, 1)))
	}
}

func (p *project) commit() {
	for name := range p.changed {
		p.base[name], _ = os.ReadFile(p.path(name))
	}
	clear(p.changed)
}

func (p *project) undo() {
	for name := range p.changed {
		p.write(name, p.base[name])
	}
	clear(p.changed)
}

func (p *project) edit() (*reach.Edit, []*gotool.Package) {
	p.t.Helper()
	graph, err := p.module.Load(p.t.Context(), nil)
	if err != nil {
		p.t.Fatal(err)
	}
	var changes []reach.Change
	for name := range maps.Keys(p.changed) {
		changes = append(changes, reach.Change{Path: p.path(name), Before: p.base[name]})
	}
	return reach.NewEdit(graph, p.settings, changes, p.store), graph.Own
}

func (p *project) selection(args ...string) *reach.Selection {
	p.t.Helper()
	edit, packages := p.edit()
	return edit.Select(reach.TestOptions{Packages: packages, Args: args})
}

func (p *project) selected() string {
	p.t.Helper()
	return strings.Join(slices.Sorted(slices.Values(p.selection().Selected())), " ")
}

func (p *project) run(args ...string) (reach.Outcome, string, error) {
	p.t.Helper()
	selection := p.selection(args...)
	defer selection.Close()
	var log strings.Builder
	outcome, err := selection.Run(p.t.Context(), &log)
	return outcome, log.String(), err
}

// pass runs the selection, and returns the names of the tests that ran.
func (p *project) pass(args ...string) string {
	p.t.Helper()
	outcome, log, err := p.run(args...)
	if err != nil {
		p.t.Fatalf("%v\n%s", err, log)
	}
	var names []string
	for _, test := range outcome.Ran {
		names = append(names, test.Name)
	}
	return strings.Join(names, " ")
}
