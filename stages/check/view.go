package check

import (
	"context"
	"encoding/json"
	"runtime"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/glob"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/internal/version"
	"github.com/sluice/sluice/receipts"
)

// view is what a check can see of one scan, as far as is known before it runs.
type view struct {
	tree     *receipts.Tree
	env      []string
	calls    []proc.Call
	isGo     bool
	modules  []gotool.Module // of a Go check
	anchors  func() []string // the folders that those name by an absolute path
	ignores  gotool.Ignores
	goroot   string
	goPlaces map[string]string // where Go installs programs, by setting

	probes     []receipts.Probe
	inputs     []receipts.Input // all of the key but the tree's files
	setupKey   receipts.Digest  // the inputs that are not about the project's code
	contentKey receipts.Digest
	unmatched  []string // patterns of Inputs
	err        error    // why it has no key
}

// prepare takes the job's view of tree.
func (j *job) prepare(ctx context.Context, tree *receipts.Tree) {
	j.view = &view{tree: tree}
	j.err = j.collectInputs(ctx)
	files := tree.Digest
	if j.Inputs != nil || j.Exclude != nil || j.p.writes != nil || j.Use != "" && j.Use != config.Gotest {
		files = func() receipts.Digest { return tree.DigestOf(j.counts) }
	}
	j.contentKey = receipts.Sum(receipts.Key(j.inputs).String(), files().String())
}

func (j *job) collectInputs(ctx context.Context) error {
	env, variables := receipts.Environment(j.p.environ, j.Env)
	definition, _ := json.Marshal(j.Check) // it holds only text and numbers
	j.env, j.inputs = env, variables
	j.inputs = append(j.inputs,
		receipts.Input{Name: "check " + j.ID, Digest: receipts.Sum(string(definition))},
		receipts.Input{Name: "sluice", Digest: receipts.Sum(version.Number)},
		receipts.Input{Name: "platform", Digest: receipts.Sum(runtime.GOOS, runtime.GOARCH)},
	)
	j.calls, _ = proc.Calls(j.Run) // bash will say what is wrong with it
	if j.Use != "" || mayRunGo(j.calls, j.Tools) {
		if err := j.collectGoSetup(ctx); err != nil {
			return err
		}
	}
	if err := j.probe(j.programs(j.calls)...); err != nil {
		return err
	}
	state, err := j.gitState(ctx)
	if err != nil {
		return err
	}
	j.inputs = append(j.inputs, state...)
	j.setupKey = receipts.Key(j.inputs)

	if j.isGo && j.Use != config.Gofmt {
		if err := j.probe(j.goProbes()...); err != nil {
			return err
		}
	}
	for _, pattern := range j.Inputs {
		before := len(j.inputs)
		if err := j.probe(receipts.Probe{Kind: receipts.ProbeIgnored, Pattern: pattern, Except: slices.Concat(j.Writes, j.Exclude)}); err != nil {
			return err
		}
		if len(j.inputs) == before && !slices.ContainsFunc(j.tree.Files(), func(f receipts.File) bool { return glob.Match(pattern, f.Path) }) {
			j.unmatched = append(j.unmatched, pattern)
		}
	}
	return nil
}

// probe adds the answers to probes to the key.
func (j *job) probe(probes ...receipts.Probe) error {
	for _, p := range probes {
		if glob.Set(j.Writes).Match(strings.TrimPrefix(p.Name, "./")) {
			continue
		}
		reading, err := j.tree.Read(p)
		if err != nil {
			return err
		}
		j.probes, j.inputs = append(j.probes, p), append(j.inputs, reading.Inputs...)
	}
	return nil
}

// counts reports whether a file of the tree is one of the check's inputs.
func (j *job) counts(f receipts.File) bool {
	isCode := j.isGo && (gotool.IsSource(f.Path) || gotool.IsManifest(f.Path))
	switch {
	case glob.Set(j.Writes).Match(f.Path):
		return false
	case j.Use == config.Gofmt:
		return gotool.Formats(f.Path) && !j.ignores.Match(f.Path) && j.includes(f.Path) && (j.Inputs == nil || glob.Set(j.Inputs).Match(f.Path))
	case j.Use != "" && isCode:
		return true // a package that is left out may still be imported
	case j.Use == "" && glob.Set(j.Exclude).Match(f.Path):
		return false
	case j.Inputs != nil:
		return glob.Set(j.Inputs).Match(f.Path)
	case j.Use == config.Govet, j.Use == config.Gomod:
		return false
	case !f.Tracked && !isCode && j.p.writes.Match(f.Path):
		// Another check's by-product is an input only to those that need that check.
		return slices.ContainsFunc(j.needs, func(need *job) bool { return glob.Set(need.Writes).Match(f.Path) })
	}
	return true
}

// includes reports whether a path is in the check's folder and not left out.
func (j *job) includes(name string) bool {
	return isUnder(name, j.Dir) && !glob.Set(j.Exclude).Match(name)
}

func isUnder(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return dir == "." || ok && (rest == "" || rest[0] == '/')
}

// covers reports whether the key already has the file of this name.
func (j *job) covers(name string) bool {
	f, ok := j.tree.File(name)
	return ok && j.counts(f)
}

func (j *job) countedFiles() []string {
	var names []string
	for _, f := range j.tree.Files() {
		if j.counts(f) {
			names = append(names, f.Path)
		}
	}
	return names
}
