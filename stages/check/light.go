package check

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/phrase"
	"github.com/sluice/sluice/receipts"
)

// Light runs the built-ins, and each check that has a light command, on what
// has changed. Its pass opens no gate.
func Light(ctx context.Context, o Options) (*Result, error) {
	if o.Staged {
		return lightOnStaged(ctx, o)
	}
	p, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	defer p.close()
	jobs, err := p.fullJobs(ctx)
	if err != nil {
		return nil, err
	}
	lightGo, err := p.narrow(ctx, jobs)
	if err != nil {
		return nil, err
	}
	defer lightGo.close()
	result, err := p.run(ctx, receipts.Light, jobs)
	if err != nil {
		return nil, err
	}
	p.record(ctx, p.subject(jobs), jobs, result)
	scope := lightGo.scope
	result.Tests = lightGo.testCount()
	result.Uncovered = slices.DeleteFunc(slices.Clone(scope.changed), func(name string) bool { return scope.covered[name] })
	switch {
	case scope.why != "":
		result.Summary += "; everything counts as changed, since " + scope.why
	case len(scope.changed) == 0 && result.Verdict.OK():
		result.Summary = "nothing has changed"
	}
	return result, nil
}

// narrow turns the jobs of the full tier into those of the light one.
func (p *pipeline) narrow(ctx context.Context, jobs []*job) (*lightGo, error) {
	scope, err := p.scope(ctx)
	if err != nil {
		return nil, err
	}
	lightGo := newLightGo(p, scope, jobs)
	for _, j := range jobs {
		j.tier, j.scope = receipts.Light, append([]string{scope.base}, scope.changed...)
		var covered []string
		due := false
		switch {
		case j.Use != "":
			covered, due = lightGo.narrow(j)
		case j.Light != "":
			if covered, err = j.narrowCommand(scope); err != nil {
				return nil, err
			}
		}
		if len(covered) == 0 && !due {
			skip := j.outOfScope()
			if j.Use == "" && j.Light == "" {
				skip.Detail = "it has no light command"
			}
			j.skip = &skip
		}
		for _, name := range covered {
			scope.covered[name] = true
		}
	}
	return lightGo, nil
}

// WriteText adds to the text of the report what its rows do not say.
func (r *Result) WriteText(w io.Writer, verbose bool) {
	for _, row := range r.Rows {
		// A verbose report shows each row's detail anyway.
		if row.State == checklist.Passed && row.Kind == "" && row.Detail != "" && !verbose {
			fmt.Fprintf(w, "%s: %s\n", row.ID, row.Detail)
		}
	}
	if r.Tests != nil {
		r.Tests.writeReasons(w)
	}
	if len(r.Uncovered) > 0 {
		fmt.Fprintf(w, "No light check covers: %s\n", phrase.Abridge(r.Uncovered, ", ", maxFindings))
	}
}
