package check

import (
	"bytes"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/reach"
	"github.com/sluice/sluice/receipts"
)

// mostCompared is how many changed Go files are compared with the base. Beyond
// it, each is taken to have changed in every way.
const mostCompared = 2000

// lightGo is the light form of the built-ins.
type lightGo struct {
	p       *pipeline
	scope   *scope
	jobs    []*job
	changes once[[]reach.Change]
	shared  *sharedBuild // nil where vet has no test build to share

	mu         sync.Mutex
	selections []*reach.Selection
	tests      map[*job]*TestCount
}

func newLightGo(p *pipeline, s *scope, jobs []*job) *lightGo {
	return &lightGo{p: p, scope: s, jobs: jobs, tests: map[*job]*TestCount{}}
}

// close removes what the test builds left.
func (l *lightGo) close() {
	for _, selection := range l.selections {
		selection.Close()
	}
}

// narrow gives a built-in its light work. It returns the changed paths that it
// covers, and whether it has to run.
func (l *lightGo) narrow(j *job) (covered []string, due bool) {
	covered = slices.DeleteFunc(slices.Clone(l.scope.changed), func(name string) bool { return !mayAffectGo(j.tree, name) || reach.IsProse(name) })
	switch j.Use {
	case config.Gofmt:
		covered = j.present(l.scope.seenBy(j))
		j.work = func(ctx context.Context, out *output) error { return j.gofmt(ctx, out, covered) }
	case config.Gomod:
		covered = slices.DeleteFunc(covered, func(name string) bool { return !gotool.IsManifest(name) && !strings.HasSuffix(name, ".go") })
		j.work = func(ctx context.Context, out *output) error { return l.gomod(ctx, j, out) }
	case config.Govet:
		j.work = func(ctx context.Context, out *output) error { return l.govet(ctx, j, out) }
	case config.Gotest:
		j.work = func(ctx context.Context, out *output) error { return l.gotest(ctx, j, out) }
		l.offerBuild(j)
		return covered, len(l.scope.changed) > 0 // a test can read any file
	}
	return covered, len(covered) > 0
}

// changed returns the scope's files, each Go file with its text in the base.
func (l *lightGo) changed(ctx context.Context) []reach.Change {
	changes, _ := l.changes.do("", func() (changes []reach.Change, _ error) {
		names := slices.DeleteFunc(slices.Clone(l.scope.changed), func(name string) bool { return path.Ext(name) != ".go" })
		var before map[string][]byte
		if l.scope.base != "" && len(names) > 0 && len(names) <= mostCompared {
			before, _ = l.p.repo.FilesAt(ctx, l.scope.base, names) // without them, more is checked
		}
		for _, name := range l.scope.changed {
			changes = append(changes, reach.Change{Path: filepath.Join(l.p.repo.Root, filepath.FromSlash(name)), Before: before[name]})
		}
		return changes, nil
	})
	return changes
}

// gomod tidies the modules in which a manifest or an import changed.
func (l *lightGo) gomod(ctx context.Context, j *job, out *output) error {
	var names []string
	for _, change := range l.changed(ctx) {
		if name := j.tree.Name(change.Path); gotool.IsManifest(name) || change.AltersImports() {
			names = append(names, name)
		}
	}
	return j.gomod(ctx, out, slices.DeleteFunc(slices.Clone(j.modules), func(m gotool.Module) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return isUnder(name, m.Dir) })
	}))
}

// eachEdit calls check for each module that the scope can affect.
func (l *lightGo) eachEdit(ctx context.Context, j *job, out *output, modules []gotool.Module, check func(*gotool.Graph, *reach.Edit) error) error {
	store := ""
	if j.mayReuse() {
		store = l.p.repo.StoreDir("reach")
	}
	var early sync.WaitGroup // git and go env answer while go list runs
	defer early.Wait()
	for _, m := range modules {
		early.Go(func() {
			l.changed(ctx)
			_, _ = l.p.gocache.settings(ctx, m)
		})
	}
	return j.eachGraph(ctx, out, modules, func(graph *gotool.Graph) error {
		settings, err := l.p.gocache.settings(ctx, graph.Module)
		if err != nil {
			return err
		}
		return check(graph, reach.NewEdit(graph, settings, l.changed(ctx), store))
	})
}

// modulesOf returns the job's modules, less those that it is safe not to load:
// only the source of other modules changed, which they neither use nor can build.
func (l *lightGo) modulesOf(j *job) []gotool.Module {
	homes, onlySource := map[string]bool{}, true
	for _, name := range l.scope.changed {
		onlySource = onlySource && gotool.IsSource(name) && !inTestdata(name)
		homes[filepath.Join(l.p.repo.Root, moduleFileOf(j.tree, name))] = true
	}
	return slices.DeleteFunc(slices.Clone(j.modules), func(m gotool.Module) bool {
		return onlySource && !slices.ContainsFunc(m.Manifests(), func(file string) bool { return homes[file] }) &&
			!slices.ContainsFunc(l.scope.changed, func(name string) bool { return isUnder(name, path.Join(m.Dir, "vendor")) }) &&
			(j.Use != config.Gotest || !startsPrograms(j.tree, m))
	})
}

// moduleFileOf returns the go.mod nearest above a path.
func moduleFileOf(tree *receipts.Tree, name string) string {
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		if _, ok := tree.File(path.Join(dir, "go.mod")); ok || dir == "." {
			return path.Join(dir, "go.mod")
		}
	}
}

// startsPrograms reports whether a file of the module imports os/exec.
func startsPrograms(tree *receipts.Tree, m gotool.Module) bool {
	return slices.ContainsFunc(tree.Files(), func(f receipts.File) bool {
		if path.Ext(f.Path) != ".go" || !isUnder(f.Path, m.Dir) || moduleFileOf(tree, f.Path) != path.Join(m.Dir, "go.mod") {
			return false
		}
		text, _ := os.ReadFile(filepath.Join(m.Root, f.Path))
		return bytes.Contains(text, []byte(`"os/exec"`))
	})
}
