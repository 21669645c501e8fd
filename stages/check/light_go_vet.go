package check

import (
	"context"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/reach"
	"github.com/sluice/sluice/receipts"
)

func (l *lightGo) govet(ctx context.Context, j *job, out *output) error {
	return l.eachEdit(ctx, j, out, l.modulesOf(j), func(graph *gotool.Graph, edit *reach.Edit) error {
		vetted, err := edit.Vet(ctx, out, reach.VetOptions{
			Packages: j.included(graph.Own), Args: j.Args, Salt: j.setupKey.String(), Beside: l.shared.await(ctx, j, graph.Module),
		})
		if err != nil {
			out.reproduce(graph.Module.Dir, goCommand([]string{"vet"}, j.Args, vetted))
		}
		return err
	})
}

// unvetted returns those of a gotest job's packages that no govet job compiles.
func (l *lightGo) unvetted(j *job, packages []*gotool.Package) []*gotool.Package {
	for _, other := range l.jobs {
		if other.Use != config.Govet || !slices.Equal(tagsOf(j), tagsOf(other)) {
			continue
		}
		// The other job's view is its own to replace, so this one stands in.
		vet := job{Check: other.Check, view: j.view}
		vetted := vet.included(packages)
		packages = slices.DeleteFunc(slices.Clone(packages), func(p *gotool.Package) bool { return slices.Contains(vetted, p) })
	}
	return packages
}

func tagsOf(j *job) []string {
	return slices.DeleteFunc(gotool.BuildFlags(j.Args), func(flag string) bool { return gotool.HasFlag([]string{flag}, "race") })
}

// sharedBuild hands a gotest job's selections to govet, which would otherwise
// compile the same packages a second time.
type sharedBuild struct {
	tester  *job
	modules map[string]*offer // by folder
}

type offer struct {
	made      chan struct{}
	selection *reach.Selection
	tree      *receipts.Tree // the scan that it was made from
}

// longestWait is how long vet waits for an offer before it compiles for itself.
const longestWait = 2 * time.Second

// offerBuild shares the build of the first gotest job that is about to start.
func (l *lightGo) offerBuild(j *job) {
	if l.shared != nil || len(j.Needs) > 0 || j.err != nil || len(l.scope.changed) == 0 {
		return
	}
	if earlier := l.p.store.Lookup(j.key(), j.tree); earlier != nil && earlier.Status == receipts.Pass {
		return
	}
	l.shared = &sharedBuild{tester: j, modules: map[string]*offer{}}
	for _, m := range j.modules {
		l.shared.modules[m.Dir] = &offer{made: make(chan struct{})}
	}
}

// give makes a module's offer, unless it has been made. selection may be nil.
func (b *sharedBuild) give(from *job, dir string, selection *reach.Selection) {
	if b == nil || b.tester != from || b.modules[dir] == nil {
		return
	}
	select {
	case <-b.modules[dir].made:
	default:
		b.modules[dir].selection, b.modules[dir].tree = selection, from.tree
		close(b.modules[dir].made)
	}
}

// await returns the selection for a module, or nil where vet is on its own.
func (b *sharedBuild) await(ctx context.Context, vet *job, m gotool.Module) *reach.Selection {
	if b == nil || b.modules[m.Dir] == nil || len(vet.Needs) > 0 ||
		!slices.Equal(gotool.BuildFlags(vet.Args), gotool.BuildFlags(b.tester.Args)) {
		return nil
	}
	select {
	case <-b.modules[m.Dir].made:
		if offer := b.modules[m.Dir]; offer.tree == vet.tree {
			return offer.selection
		}
	case <-time.After(longestWait):
	case <-ctx.Done():
	}
	return nil
}
