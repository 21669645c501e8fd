package sprint

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/sluice/sluice/internal/atomicfile"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/receipts"
	"github.com/sluice/sluice/stages/plan"
	"github.com/sluice/sluice/stages/sprint/internal/page"
)

// ReportResult is the status of a sprint, and the page that shows it.
type ReportResult struct {
	Result
	Page string `json:"page"` // the file's path
}

// Report writes one self-contained HTML page on the sprint that ran last, also
// while it runs. Where none has run, the page shows the current one.
func Report(ctx context.Context, o StatusOptions) (*ReportResult, error) {
	project, err := openProject(ctx, o.Dir, o.Plan)
	if err != nil {
		return nil, err
	}
	p, err := project.lastRun(ctx)
	if err != nil {
		return nil, err
	}
	status, err := project.status(ctx, p, o)
	if err != nil {
		return nil, err
	}
	html := page.Render(page.Sprint{
		Record:  status.record,
		Summary: status.tally(),
		Now:     time.Now(),
		Diff: func(from, to string, limit int) (string, bool, error) {
			return project.repo.Patch(ctx, from, to, limit)
		},
		Receipt: receipts.ReadReceipt,
	})
	if ctx.Err() != nil {
		return nil, ctx.Err() // the page would lack diffs
	}
	dir, err := project.repo.ReportDir()
	if err != nil {
		return nil, err
	}
	result := &ReportResult{Result: *status, Page: filepath.Join(dir, fmt.Sprintf("sprint-%d.html", p.Number))}
	if err := atomicfile.Write(result.Page, html); err != nil {
		return nil, fmt.Errorf("writing the report: %w", err)
	}
	return result, nil
}

// lastRun differs from current after a merge, when the next sprint is current
// and has nothing to show yet.
func (p *project) lastRun(ctx context.Context) (*plan.Plan, error) {
	for _, record := range ledger.All(p.repo) {
		for _, sprint := range p.plans {
			if sprint.Identity == record.Plan {
				return sprint, nil
			}
		}
	}
	index, err := p.current(ctx)
	if err != nil {
		return nil, err
	}
	return p.plans[index], nil
}

// WriteText prints where the page is.
func (res *ReportResult) WriteText(w io.Writer, _ bool) { fmt.Fprintln(w, "page:", res.Page) }
