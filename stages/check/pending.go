package check

import (
	"context"
	"slices"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/receipts"
)

// Pending returns the ids of the checks that [Full] would have to run, in
// whole or in part. It runs none and stores no verdict.
func Pending(ctx context.Context, o Options) ([]string, error) {
	p, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	defer p.close()
	jobs, err := p.fullJobs(ctx)
	if err != nil {
		return nil, err
	}
	markRebuilds(ctx, jobs)
	ids := []string{}
	for _, j := range jobs {
		if j.rebuild || j.pending(ctx) {
			ids = append(ids, j.ID)
		}
	}
	return ids, ctx.Err()
}

// decide is the reuse rule, with one more way to be satisfied: pulled passes
// come without a receipt, and may add up to one.
func (p *pipeline) decide(ctx context.Context, subject receipts.Subject, jobs []*job) receipts.Decision {
	decision := p.store.Decide(subject)
	if decision.Reason != receipts.ReasonOK && p.store.HasPulled() &&
		!slices.ContainsFunc(jobs, func(j *job) bool { return j.pending(ctx) }) {
		return receipts.Decision{Reason: receipts.ReasonOK}
	}
	return decision
}

func (j *job) pending(ctx context.Context) bool {
	if j.err != nil || !j.Reuse {
		return true
	}
	if earlier := j.stored(); earlier != nil {
		return earlier.Status != receipts.Pass
	}
	return !j.byPackage() || !j.packagesHavePassed(ctx)
}

// byPackage reports whether the job's pass is the sum of its packages' passes.
// A profile must cover every package, or it is not the same file.
func (j *job) byPackage() bool {
	return j.Use == config.Gotest && !gotool.HasFlag(j.Args, "coverprofile", "coverpkg")
}

func (j *job) packagesHavePassed(ctx context.Context) bool {
	some := false
	for _, m := range j.modules {
		graph, err := j.p.gocache.graph(ctx, j.tree, m, gotool.BuildFlags(j.flagWords()))
		if err != nil {
			return false
		}
		keys := packageKeys{job: j, graph: graph, built: map[*gotool.Package]receipts.Digest{}}
		for _, p := range j.included(graph.Own) {
			if part, err := keys.part(p); err != nil || part.earlier == nil {
				return false
			}
			some = true
		}
	}
	return some
}
