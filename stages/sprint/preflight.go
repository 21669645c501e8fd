package sprint

import (
	"context"
	"errors"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/workspace"
	"github.com/sluice/sluice/stages/plan"
)

// preflight asks its questions of the tree that the first story will start from,
// and reports whether the sprint may begin.
func (r *run) preflight(ctx context.Context, allowRed bool) (ready bool, err error) {
	checklist.Progress(ctx, "%s: preflight", r.plan.Name)
	var result *plan.PreflightResult
	err = r.pool.With(ctx, r.tip.ID, r.tip.Tree, func(ws *workspace.Workspace) (err error) {
		result, err = plan.Preflight(ctx, plan.PreflightOptions{
			Dir: r.repo.Root, Plan: r.plan.Path, Config: r.config,
			Sprint: r.plan, Done: r.done, Tree: ws.Root, AllowRed: allowRed, Resumed: r.resumed,
		})
		return err
	})
	if _, ok := errors.AsType[*workspace.SetupError](err); ok {
		return false, fault.Broke("%w", err).WithFix("Mend setup under [sprint]. It runs in a fresh checkout of what is committed.")
	}
	if err != nil {
		return false, err
	}
	for _, row := range result.Rows {
		if row.State != checklist.Passed {
			row.ID = "preflight:" + row.ID
			r.rows = append(r.rows, row)
		}
	}
	if !result.Verdict.OK() {
		r.summary = "preflight is " + result.Summary
	}
	return result.Verdict.OK(), nil
}
