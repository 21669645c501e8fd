package check

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/internal/reach"
)

// TestCount says how many Go tests the light tier ran. It counts top-level
// tests, fuzz targets and examples.
type TestCount struct {
	Ran   int `json:"ran"`
	Total int `json:"total"` // in the packages that the change affects
	Unrun int `json:"unrun"` // selected, but left at the first failure
	// Selected lists the tests and why each was, in a verbose run.
	Selected []SelectedTest `json:"selected,omitempty"`

	asked int // packages that were left to Go's own cache
}

// SelectedTest is a test that the change can reach.
type SelectedTest struct {
	Package string `json:"package"`
	Name    string `json:"name"`
	Why     string `json:"why"`
	Ran     bool   `json:"ran"`
}

func (l *lightGo) gotest(ctx context.Context, j *job, out *output) error {
	defer func() {
		for _, m := range j.modules {
			l.shared.give(j, m.Dir, nil)
		}
	}()
	count := &TestCount{}
	heldUp := func(importPath, test string) {
		checklist.Progress(ctx, "%s: %s failed; waiting for tests that may change the work tree", j.ID, strings.TrimSpace(importPath+" "+test))
	}
	err := l.eachEdit(ctx, j, out, l.modulesOf(j), func(graph *gotool.Graph, edit *reach.Edit) error {
		packages := j.included(graph.Own)
		selection := edit.Select(reach.TestOptions{Packages: packages, Args: j.Args, Salt: j.setupKey.String(), HeldUp: heldUp})
		l.keep(j, selection, count)
		if len(out.commands) > 0 { // another module has failed
			l.shared.give(j, graph.Module.Dir, nil)
			count.add(ctx, selection.Skip())
			return nil
		}
		l.shared.give(j, graph.Module.Dir, selection)
		outcome, err := selection.Run(ctx, out)
		count.add(ctx, outcome)
		suspects := outcome.Asked
		if err == nil {
			suspects = edit.Unsettled(l.unvetted(j, packages))
			err = selection.Compile(ctx, out, suspects)
		}
		if err != nil {
			out.reproduce(graph.Module.Dir, rerun(j.Args, outcome.Failed, suspects))
		}
		return err
	})
	out.note = count.String()
	if err == nil && count.Total+count.asked == 0 && !slices.ContainsFunc(l.scope.changed, gotool.IsSource) {
		return errOutOfScope
	}
	return err
}

// keep holds on to a selection until vet, too, is done with it.
func (l *lightGo) keep(j *job, selection *reach.Selection, count *TestCount) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.selections, l.tests[j] = append(l.selections, selection), count
	for _, file := range selection.Documents {
		l.scope.covered[j.tree.Name(file)] = true
	}
}

// rerun words the command that shows a failure again.
func rerun(args []string, failed *reach.Failure, suspects []*gotool.Package) string {
	if failed == nil {
		return goCommand([]string{"test", "-count=1"}, args, suspects)
	}
	words := []string{"go", "test", "-count=1", failed.Package}
	if failed.Run != "" {
		words = append(words, "-run", failed.Run)
	}
	return proc.Quote(append(words, args...)...)
}

func (c *TestCount) add(ctx context.Context, outcome reach.Outcome) {
	c.Ran, c.Total, c.Unrun = c.Ran+len(outcome.Ran), c.Total+outcome.Total, c.Unrun+len(outcome.Unrun)
	c.asked += len(outcome.Asked)
	if checklist.Verbose(ctx) {
		for i, test := range slices.Concat(outcome.Ran, outcome.Unrun) {
			c.Selected = append(c.Selected, SelectedTest{test.Package, test.Name, test.Why, i < len(outcome.Ran)})
		}
	}
}

func (c *TestCount) String() string {
	parts := []string{fmt.Sprintf("ran %d of %d tests in the affected packages", c.Ran, c.Total)}
	if c.Unrun > 0 {
		parts = append(parts, fmt.Sprintf("stopped at the first failure, with %d selected left unrun", c.Unrun))
	}
	if c.asked > 0 {
		parts = append(parts, fmt.Sprintf("packages with no record that were left to go test and its cache: %d", c.asked))
	}
	return strings.Join(parts, "; ")
}

func (c *TestCount) writeReasons(w io.Writer) {
	for _, test := range c.Selected {
		verb := "ran"
		if !test.Ran {
			verb = "left unrun"
		}
		fmt.Fprintln(w, proc.Plain(fmt.Sprintf("%s %s %s: %s", verb, test.Package, test.Name, test.Why)))
	}
}

// testCount sums the counts of the gotest jobs. It returns nil where none ran.
func (l *lightGo) testCount() *TestCount {
	if len(l.tests) == 0 {
		return nil
	}
	sum := &TestCount{}
	for _, j := range l.jobs {
		if c := l.tests[j]; c != nil {
			sum.Ran, sum.Total, sum.Unrun = sum.Ran+c.Ran, sum.Total+c.Total, sum.Unrun+c.Unrun
			sum.Selected = append(sum.Selected, c.Selected...)
		}
	}
	return sum
}
