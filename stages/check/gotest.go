package check

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/receipts"
)

// part is one Go package's tests, whose pass is kept apart from the check's.
type part struct {
	pkg *gotool.Package
	// A pass is kept at narrowKey, which covers what the tests are built from,
	// if all that they read was seen. If not, it is kept at wideKey, which also
	// covers all that the check does.
	narrowKey, wideKey receipts.Digest
	wide               bool

	earlier   *receipts.Outcome // the pass that held before the run
	reused    bool
	failed    bool
	sightings []sighting
}

func (p *part) ran() bool { return !p.reused }

func (p *part) key() receipts.Digest {
	if p.wide {
		return p.wideKey
	}
	return p.narrowKey
}

// gotest runs the tests of each package that has no pass to reuse.
func (j *job) gotest(ctx context.Context, out *output) error {
	reuse, shard := j.mayReuse() && j.byPackage(), j.shard()
	j.attempt.partial = shard.of > 1
	seen, ran := 0, 0
	err := j.eachGraph(ctx, out, j.modules, func(graph *gotool.Graph) error {
		keys := packageKeys{job: j, graph: graph, built: map[*gotool.Package]receipts.Digest{}}
		var due []*part
		for _, p := range j.included(graph.Own) {
			if seen++; !shard.has(seen - 1) {
				continue
			}
			part, err := keys.part(p)
			if err != nil {
				return err
			}
			j.attempt.parts = append(j.attempt.parts, part)
			if part.reused = reuse && part.earlier != nil; !part.reused {
				due = append(due, part)
			}
		}
		ran += len(due)
		return j.testParts(ctx, out, graph, due)
	})
	out.note = fmt.Sprintf("tested %d of %d packages", ran, seen)
	return err
}

func (j *job) testParts(ctx context.Context, out *output, graph *gotool.Graph, parts []*part) error {
	if len(parts) == 0 {
		return nil
	}
	settings, err := j.p.gocache.settings(ctx, graph.Module)
	if err != nil {
		return err
	}
	run := gotool.TestRun{Args: j.Args, Log: out, Tracer: gotool.NewTracer(settings, j.Args)}
	defer run.Tracer.Close()
	for _, part := range parts {
		run.Packages = append(run.Packages, part.pkg.ImportPath)
	}
	passed, err := graph.Module.Test(ctx, run)
	slices.Sort(passed)

	reads := readsOf(j, graph, settings, run.Tracer)
	var failed []*gotool.Package
	for _, part := range parts {
		reads.sight(part)
		if _, ok := slices.BinarySearch(passed, part.pkg.ImportPath); !ok {
			part.failed, failed = true, append(failed, part.pkg)
		}
	}
	if proc.ExitCode(err) != 0 {
		out.reproduce(graph.Module.Dir, goCommand([]string{"test", "-count=1"}, j.Args, failed))
	}
	return err
}

// packageKeys computes the keys of one module's packages.
type packageKeys struct {
	job       *job
	graph     *gotool.Graph
	built     map[*gotool.Package]receipts.Digest
	manifests receipts.Digest
}

func (k *packageKeys) part(p *gotool.Package) (*part, error) {
	var err error
	if k.manifests == (receipts.Digest{}) {
		if k.manifests, err = k.files(k.graph.Module.Manifests()); err != nil {
			return nil, err
		}
	}
	tests, err := k.files(append(p.TestFiles(), filepath.Join(p.Dir, "default.pgo")))
	if err != nil {
		return nil, err
	}
	inputs := []receipts.Input{
		{Name: "setup", Digest: k.job.setupKey}, {Name: "manifests", Digest: k.manifests},
		{Name: "tests of " + p.ImportPath + " in " + k.job.tree.Name(p.Dir), Digest: tests},
	}
	for _, dep := range k.graph.Closure(p) {
		if _, ok := k.built[dep]; !ok {
			if k.built[dep], err = k.library(dep); err != nil {
				return nil, err
			}
		}
		inputs = append(inputs, receipts.Input{Name: dep.ImportPath, Digest: k.built[dep]})
	}
	part := &part{pkg: p, narrowKey: receipts.Key(inputs)}
	part.wideKey = receipts.Sum(part.narrowKey.String(), k.job.contentKey.String())
	store, tree := k.job.p.store, k.job.tree
	if part.earlier = store.Passed(part.narrowKey, tree); part.earlier == nil {
		part.earlier = store.Passed(part.wideKey, tree)
	}
	return part, nil
}

func (k *packageKeys) library(p *gotool.Package) (receipts.Digest, error) {
	if p.Error != nil { // such as an embed pattern that has lost its last file
		return receipts.Sum("broken", p.Error.Err), nil
	}
	if pinned := p.Pinned(); pinned != "" {
		return receipts.Sum(pinned), nil
	}
	return k.files(p.Files())
}

func (k *packageKeys) files(paths []string) (receipts.Digest, error) {
	var inputs []receipts.Input
	for _, abs := range paths {
		name := k.job.sourceName(abs)
		if f, ok := k.job.tree.File(name); ok {
			inputs = append(inputs, receipts.Input{Name: name, Digest: f.Digest})
		} else if !git.IsScratch(name) {
			reading, err := k.job.tree.Read(receipts.Probe{Kind: receipts.ProbeStat, Name: name})
			if err != nil {
				return receipts.Digest{}, err
			}
			inputs = append(inputs, reading.Inputs...)
		}
	}
	return receipts.Key(inputs), nil
}
