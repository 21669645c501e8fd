package check

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/receipts"
)

const (
	filesWord    = "{files}"
	packagesWord = "{packages}"
)

// narrowCommand has a job run its light command, and returns the changed paths that it covers.
func (j *job) narrowCommand(s *scope) ([]string, error) {
	template, err := proc.ParseTemplate(j.Light, filesWord, packagesWord)
	if err != nil {
		return nil, fault.Usage("the light command of %s: %w", j.ID, err).
			WithFix("Take the quotes off it in %s: it expands to words that are quoted already.", config.FileName)
	}
	calls, _ := proc.Calls(j.Light)
	for _, program := range j.programs(calls) {
		reading, _ := j.tree.Read(program) // the command will say what is wrong with it
		j.scope = append(j.scope, reading.Digest().String())
	}
	changed := s.seenBy(j)
	if template.Has(packagesWord) {
		j.work = func(ctx context.Context, out *output) error { return j.lightOnPackages(ctx, out, template, changed) }
		return slices.DeleteFunc(slices.Clone(changed), func(name string) bool { return !mayAffectGo(j.tree, name) }), nil
	}
	if template.Has(filesWord) {
		changed = slices.DeleteFunc(j.present(changed), func(name string) bool { return !isUnder(name, j.Dir) })
	}
	j.work = func(ctx context.Context, out *output) error {
		defer j.sightGo(ctx)
		return j.expand(ctx, out, template, j.Dir, changed, nil)
	}
	return changed, nil
}

// lightOnPackages runs the command in each module that has affected packages.
func (j *job) lightOnPackages(ctx context.Context, out *output, template proc.Template, changed []string) error {
	manifests, _ := j.moduleFiles()
	modules := slices.DeleteFunc(gotool.Modules(j.p.repo.Root, manifests, j.env), func(m gotool.Module) bool {
		return !j.includes(m.Dir) && !isUnder(j.Dir, m.Dir)
	})
	ran := false
	err := j.eachGraph(ctx, out, modules, func(graph *gotool.Graph) error {
		dir := graph.Module.Dir
		if isUnder(j.Dir, dir) {
			dir = j.Dir
		}
		affected, _ := graph.Affected(j.absolute(changed))
		var packages []string
		for _, p := range j.included(affected) {
			packages = append(packages, "."+strings.TrimPrefix(p.Dir, j.absolute([]string{dir})[0]))
		}
		files := slices.DeleteFunc(j.present(changed), func(name string) bool { return !isUnder(name, dir) })
		if len(packages) == 0 || template.Has(filesWord) && len(files) == 0 {
			return nil
		}
		ran = true
		return j.expand(ctx, out, template, dir, files, packages)
	})
	if err == nil && !ran {
		return errOutOfScope
	}
	return err
}

// expand runs a light command in dir, as often as its words need command lines.
func (j *job) expand(ctx context.Context, out *output, template proc.Template, dir string, files, packages []string) error {
	arguments := make([]string, len(files))
	for i, name := range files {
		arguments[i] = relativeTo(dir, name)
	}
	var failure error
	for _, script := range template.Expand(map[string][]string{filesWord: arguments, packagesWord: packages}) {
		if err := j.shell(ctx, out, dir, script); proc.ExitCode(err) < 0 {
			return err
		} else if failure == nil {
			failure = err
		}
	}
	return failure
}

// mayAffectGo reports whether a path is Go's own, or lies where a package could read it.
func mayAffectGo(tree *receipts.Tree, name string) bool {
	if gotool.IsSource(name) || gotool.IsManifest(name) {
		return true
	}
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		if slices.ContainsFunc(tree.FilesIn(dir), func(f receipts.File) bool { return strings.HasSuffix(f.Path, ".go") }) {
			return true
		} else if dir == "." {
			return false
		}
	}
}

func (j *job) absolute(names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(j.p.repo.Root, filepath.FromSlash(name))
	}
	return paths
}
