package check

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/glob"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/proc"
)

// mostWords is how many files or packages a command for people spells out.
const mostWords = 10

func (j *job) gofmt(ctx context.Context, out *output, files []string) error {
	gofmt := gotool.Gofmt{GOROOT: j.goroot, Root: j.p.repo.Root, Env: j.env, Args: j.Args}
	unformatted, err := gofmt.Check(ctx, out, files)
	var words []string
	for _, name := range unformatted[:min(len(unformatted), maxFindings)] {
		words = append(words, asArgument(name))
	}
	if len(words) == 0 {
		out.reproduce(".", proc.Quote(slices.Concat([]string{"gofmt", "-l"}, j.Args, []string{j.Dir})...))
		return err
	}
	out.reproduce(".", proc.Quote(slices.Concat([]string{"gofmt", "-d"}, j.Args, words)...))
	out.fix = checklist.Fix{Command: proc.Quote(slices.Concat([]string{"gofmt", "-w"}, j.Args, words)...), Why: "formats the files"}
	return err
}

func (j *job) govet(ctx context.Context, out *output) error {
	return j.eachGraph(ctx, out, j.modules, func(graph *gotool.Graph) error {
		packages := j.included(graph.Own)
		err := graph.Module.Vet(ctx, out, j.Args, gotool.ImportPaths(packages))
		if err != nil {
			if len(packages) == len(graph.Own) {
				packages = nil
			}
			out.reproduce(graph.Module.Dir, goCommand([]string{"vet"}, j.Args, packages))
		}
		return err
	})
}

func (j *job) gomod(ctx context.Context, out *output, modules []gotool.Module) error {
	return eachModule(modules, func(m gotool.Module) error {
		if !j.includes(path.Join(m.Dir, "go.mod")) {
			return nil
		}
		out.enter(m.Dir)
		err := m.Tidy(ctx, out, j.Args)
		if err != nil {
			out.reproduce(m.Dir, proc.Quote(append([]string{"go", "mod", "tidy", "-diff"}, j.Args...)...))
			out.fix = checklist.Fix{Command: inFolder(m.Dir, "go mod tidy"), Why: "makes go.mod and go.sum match the imports"}
			return err
		}
		_, err = j.load(ctx, m)
		return out.show(err)
	})
}

// eachGraph loads each module and calls check, also after one has failed.
func (j *job) eachGraph(ctx context.Context, out *output, modules []gotool.Module, check func(*gotool.Graph) error) error {
	return eachModule(modules, func(m gotool.Module) error {
		out.enter(m.Dir)
		graph, err := j.load(ctx, m)
		if err != nil {
			out.reproduce(m.Dir, "go list ./...")
			return out.show(err)
		}
		return check(graph)
	})
}

// show logs what a failed command said, where it was not run into the log.
func (o *output) show(err error) error {
	if exit, ok := errors.AsType[*proc.ExitError](err); ok {
		fmt.Fprintln(o, exit.Stderr)
	}
	return err
}

// included returns the packages that the check's dir and exclude leave in.
func (j *job) included(packages []*gotool.Package) []*gotool.Package {
	return slices.DeleteFunc(slices.Clone(packages), func(p *gotool.Package) bool {
		files := slices.Concat(p.Files(), p.TestFiles())
		return p.Dir != "" && !isUnder(j.tree.Name(p.Dir), j.Dir) ||
			len(files) > 0 && !slices.ContainsFunc(files, func(abs string) bool { return !glob.Set(j.Exclude).Match(j.tree.Name(abs)) })
	})
}

// goCommand words a go command for a person to run.
func goCommand(verb, args []string, packages []*gotool.Package) string {
	targets := gotool.ImportPaths(packages)
	if len(targets) == 0 || len(targets) > mostWords {
		targets = []string{"./..."}
	}
	if verb[0] == "test" { // where -args must stay last
		args, targets = targets, args
	}
	return proc.Quote(slices.Concat([]string{"go"}, verb, args, targets)...)
}
