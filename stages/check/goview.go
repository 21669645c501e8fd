package check

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/glob"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/receipts"
)

func goModFiles(tree *receipts.Tree) []string {
	var names []string
	for _, f := range tree.Files() {
		if gotool.IsModuleFile(f.Path) {
			names = append(names, f.Path)
		}
	}
	return names
}

// moduleFiles returns the go.mod of each module to check, and what those ignore.
func (j *job) moduleFiles() ([]string, gotool.Ignores) {
	return gotool.ModuleFiles(os.DirFS(j.p.repo.Root), goModFiles(j.tree))
}

// collectGoSetup finds the check's modules, and adds the toolchain and its settings to the key.
func (j *job) collectGoSetup(ctx context.Context) error {
	names, ignores := j.moduleFiles()
	j.ignores = ignores
	if j.Use != "" {
		names = slices.DeleteFunc(names, func(name string) bool {
			dir := path.Dir(name)
			return !j.includes(dir) && (dir == j.Dir || !isUnder(j.Dir, dir))
		})
	} else if len(names) == 0 && !callsProgram(j.calls, "go") || len(missing("go", nil)) > 0 {
		return nil
	}
	j.isGo, j.modules = true, gotool.Modules(j.p.repo.Root, names, j.env)
	modules := j.modules
	j.anchors = sync.OnceValue(func() (dirs []string) {
		for _, m := range modules {
			dirs = append(dirs, m.AbsoluteFolders()...)
		}
		return dirs
	})
	asked := j.modules
	if len(asked) == 0 {
		asked = []gotool.Module{{Root: j.p.repo.Root, Dir: j.Dir, Env: j.env}}
	}
	for _, m := range asked {
		setup, err := j.p.gocache.setup(ctx, j.tree, m)
		if err != nil {
			return err
		}
		if j.goroot == "" {
			j.goroot, j.goPlaces = setup.Places["GOROOT"], setup.Places
		}
		for _, input := range setup.Inputs {
			if !slices.Contains(j.inputs, input) {
				j.inputs = append(j.inputs, input)
			}
		}
	}
	return j.probe(receipts.Probe{Kind: receipts.ProbeProgram, Name: "go"})
}

// sourceName returns what a key calls a path that Go builds from. One that a
// manifest gives as absolute stays so, since it does not move with the tree.
func (j *job) sourceName(abs string) string {
	name := j.tree.Name(abs)
	if !filepath.IsLocal(name) && slices.ContainsFunc(j.anchors(), func(dir string) bool { return isUnder(abs, dir) }) {
		return abs
	}
	return name
}

// goProbes covers what Go builds from beyond the tree's files, as far as that
// shows without asking it: manifests, and sources that git ignores.
func (j *job) goProbes() []receipts.Probe {
	var names []string
	for _, m := range j.modules {
		for _, manifest := range m.Manifests() {
			names = append(names, j.sourceName(manifest))
		}
	}
	_ = j.tree.WalkIgnored(func(dir string) bool { return !gotool.Skipped(dir) }, func(name string) error {
		if (gotool.IsSource(name) || gotool.IsManifest(name)) && !inTestdata(name) {
			names = append(names, name)
		}
		return nil
	})
	// A C or Fortran file matters only beside Go, and node_modules has many.
	goDirs := map[string]bool{}
	for _, name := range names {
		goDirs[path.Dir(name)] = goDirs[path.Dir(name)] || strings.HasSuffix(name, ".go")
	}
	slices.Sort(names)
	var probes []receipts.Probe
	for _, name := range slices.Compact(names) {
		if !j.covers(name) && path.Base(name) != "go.work.sum" && (gotool.IsManifest(name) || goDirs[path.Dir(name)] || j.tree.HasFolder(path.Dir(name))) {
			probes = append(probes, receipts.Probe{Kind: receipts.ProbeStat, Name: name})
		}
	}
	return probes
}

func inTestdata(name string) bool { return strings.Contains("/"+name, "/testdata/") }

// load lists a module's packages, and notes what they are built from beyond the key.
func (j *job) load(ctx context.Context, m gotool.Module) (*gotool.Graph, error) {
	graph, err := j.p.gocache.graph(ctx, j.tree, m, gotool.BuildFlags(j.flagWords()))
	if err != nil {
		return nil, err
	}
	for _, p := range graph.Packages {
		if !p.Standard && p.Dir != "" && p.Pinned() == "" {
			j.sightPackage(p)
		}
	}
	return graph, nil
}

// flagWords returns the words among which the check's build flags are.
func (j *job) flagWords() []string {
	words := j.Args
	for _, call := range j.calls {
		if call.Words[0] == "go" {
			words = slices.Concat(words, call.Words)
		}
	}
	return words
}

func (j *job) sightPackage(p *gotool.Package) {
	dir := j.sourceName(p.Dir)
	leftOut := func(abs string) bool {
		f, listed := j.tree.File(j.tree.Name(abs))
		return listed && !j.counts(f)
	}
	if j.Use == "" && slices.ContainsFunc(p.Files(), func(abs string) bool { return gotool.IsSource(abs) && leftOut(abs) }) {
		return // the user has said that the command does not look here
	}
	patterns := p.Embeds()
	if !j.tree.HasFolder(dir) { // a file added there shows in no other way
		patterns = append(patterns, "*.{go,c,h,s}")
	}
	matched := map[string]bool{}
	for _, pattern := range patterns {
		probe := receipts.Probe{Kind: receipts.ProbeGlob, Name: dir, Pattern: pattern}
		j.see(sighting{Probe: probe})
		reading, _ := j.tree.Read(probe) // what it lacks gets a probe of its own
		for _, input := range reading.Inputs {
			matched[input.Name] = true
		}
	}
	for _, abs := range slices.Concat(p.Files(), p.TestFiles()) {
		if name := j.sourceName(abs); !matched[name] && !j.covers(name) && !git.IsScratch(name) {
			j.see(sighting{Kind: receipts.ProbeStat, Name: name})
		}
	}
}

// everything returns what stands in for the reads of a program that cannot be
// watched: all ignored files but those named, and the modules outside the tree.
func (j *job) everything(except []string) []sighting {
	patterns := slices.Clone(j.Writes)
	for _, name := range except {
		patterns = append(patterns, glob.Quote(name))
	}
	all := []sighting{{Kind: receipts.ProbeIgnored, Except: patterns, mayBeOutput: true}}
	for _, m := range j.modules {
		for _, manifest := range m.Manifests() {
			if dir := j.sourceName(filepath.Dir(manifest)); path.Base(manifest) == "go.mod" && !filepath.IsLocal(dir) {
				all = append(all, sighting{Kind: receipts.ProbeGlob, Name: dir, Pattern: "*", mayBeOutput: true})
			}
		}
	}
	return all
}
