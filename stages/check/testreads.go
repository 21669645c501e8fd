package check

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/receipts"
)

// testReads turns what the tests of one module did into what their passes depend on.
type testReads struct {
	job        *job
	graph      *gotool.Graph
	settings   gotool.Settings
	traces     map[string][]gotool.Access
	blindspots gotool.Blindspots
	written    []string // by any of the tests, before it read them
	stirred    func() []string
}

func readsOf(j *job, graph *gotool.Graph, settings gotool.Settings, tracer *gotool.Tracer) *testReads {
	r := &testReads{job: j, graph: graph, settings: settings, traces: tracer.Traces()}
	r.stirred = sync.OnceValue(func() []string { return j.tree.StirredFolders(j.attempt.since) })
	for _, trace := range r.traces {
		for _, access := range trace {
			if name := j.tree.Name(access.Path); access.Op == gotool.OpWrite && filepath.IsLocal(name) && exists(access.Path) {
				r.written = append(r.written, name)
			}
		}
	}
	slices.Sort(r.written)
	r.written = slices.Compact(r.written)
	j.attempt.wrote = append(j.attempt.wrote, r.written...)
	return r
}

// sight gives a part its sightings, and says whether they are all that it read.
func (r *testReads) sight(p *part) {
	usesC := slices.ContainsFunc(r.graph.Closure(p.pkg), (*gotool.Package).UsesOtherLanguages)
	if usesC {
		p.sightings = append(p.sightings, sighting{Probe: compilerProbe(r.settings)})
	}
	if !p.pkg.HasTests() {
		p.wide = usesC // it is only compiled and vetted, but cgo may include any file
		return
	}
	trace, traced := r.traces[p.pkg.Dir]
	p.wide = !traced || r.blindspots.In(r.graph, p.pkg) ||
		slices.ContainsFunc(trace, func(a gotool.Access) bool { return a.Op == gotool.OpExec })

	// A test that walks the whole tree passes through git's folder, and Sluice's store in it.
	gitDir := filepath.Join(r.job.p.repo.Root, ".git")
	if slices.Contains(trace, gotool.Access{Op: gotool.OpRead, Path: gitDir}) {
		trace = slices.DeleteFunc(slices.Clone(trace), func(a gotool.Access) bool { return isUnder(a.Path, gitDir) })
	}

	// What a test writes before it reads it is its own output.
	own, opened := map[string]bool{}, map[string]bool{}
	for _, access := range trace {
		opened[access.Path] = opened[access.Path] || access.Op == gotool.OpOpen || access.Op == gotool.OpWrite
	}
	for _, access := range trace {
		own[access.Path] = own[access.Path] || access.Op == gotool.OpWrite
		if probe, ok := r.probeFor(access); ok && !own[access.Path] && access.Op != gotool.OpMkdirAll {
			outside := !filepath.IsLocal(probe.Name) || probe.Kind == receipts.ProbeProgram
			p.sightings = append(p.sightings, sighting{Probe: probe, mayBeOutput: p.wide || opened[access.Path] || outside})
		}
	}
	folders := r.outputFolders(p.pkg, trace)
	p.sightings = slices.Concat(p.sightings, folders, r.untracedFolders(p.pkg, folders))
	if p.wide {
		p.sightings = slices.Concat(p.sightings, r.job.everything(r.written), r.job.emptyFolders())
	}
}

// probeFor returns the probe that repeats an access, unless it is about the
// running machine, the toolchain or a scratch file.
func (r *testReads) probeFor(access gotool.Access) (receipts.Probe, bool) {
	probe := receipts.Probe{Kind: receipts.ProbeRead, Name: r.job.tree.Name(access.Path)}
	if access.Op != gotool.OpRead && access.Op != gotool.OpOpen {
		probe.Kind = receipts.ProbeStat
	}
	within := func(dir string) bool { return dir != "" && strings.HasPrefix(access.Path, filepath.Clean(dir)+"/") }
	switch dir := filepath.Dir(access.Path); {
	case filepath.IsLocal(probe.Name) || probe.Name == ".":
		return probe, !git.IsScratch(probe.Name) && probe.Name != ".git"
	case slices.Contains(filepath.SplitList(os.Getenv("PATH")), dir) && (access.Op == gotool.OpLookPath || access.Op == gotool.OpExec):
		return receipts.Probe{Kind: receipts.ProbeProgram, Name: filepath.Base(access.Path)}, true
	case receipts.IsSystemPath(access.Path), within(r.settings["GOROOT"]), within(r.settings["GOMODCACHE"]), within(r.settings["GOCACHE"]),
		(within(os.TempDir()) || within(r.settings["GOTMPDIR"])) && !exists(dir):
		return probe, false
	case !within(filepath.Dir(r.job.p.repo.Root)) || filepath.Dir(r.job.p.repo.Root) == "/":
		probe.Name = access.Path // only what lies beside the tree moves with it
	}
	return probe, true
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
