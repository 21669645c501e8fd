package check

import (
	"context"
	"fmt"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/receipts"
)

// Full runs every check that has no pass on the same inputs, and stores a receipt.
func Full(ctx context.Context, o Options) (*Result, error) {
	shard, err := parseShard(o.Shard)
	if err != nil {
		return nil, err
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
	shard.assign(jobs)
	markRebuilds(ctx, jobs)
	result, err := p.run(ctx, receipts.Full, jobs)
	if err != nil {
		return nil, err
	}
	subject := p.subject(jobs)
	if o.Shard != "" && result.Verdict.OK() {
		result.InputDigest = subject.Digest.String()
		result.Summary = fmt.Sprintf("shard %s: %s; this is no full receipt", o.Shard, result.Summary)
		result.Next = append(result.Next, checklist.Command(ctx, "receipts:push")+" shares the passes with the other shards.")
		return result, nil
	}
	p.record(ctx, subject, jobs, result)
	if result.Reused {
		result.Summary += ", from the receipt"
	}
	return result, nil
}

// Recheck is for fix loops. It fails at once on content that has failed
// before; otherwise it runs the light tier and, if that passes, the full one.
func Recheck(ctx context.Context, o Options) (*Result, error) {
	p, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	defer p.close()
	jobs, err := p.fullJobs(ctx)
	if err != nil {
		return nil, err
	}
	o.Config = p.Config
	subject := p.subject(jobs)
	if p.decide(ctx, subject, jobs).Reason == receipts.ReasonOK {
		return Full(ctx, o)
	}
	if result := p.failedBefore(ctx, subject, jobs); result != nil {
		return result, nil
	}
	if _, err := p.narrow(ctx, jobs); err != nil {
		return nil, err
	}
	if result := p.failedBefore(ctx, subject, jobs); result != nil {
		return result, nil
	}
	if result, err := Light(ctx, o); err != nil || !result.Verdict.OK() {
		return result, err
	}
	return Full(ctx, o)
}

// failedBefore returns the stored failures of jobs, or nil if there are none.
func (p *pipeline) failedBefore(ctx context.Context, subject receipts.Subject, jobs []*job) *Result {
	var rows []checklist.Row
	for _, j := range jobs {
		earlier := p.store.Lookup(j.key(), j.tree)
		if j.Reuse && earlier != nil && earlier.Status == receipts.Fail && earlier.AmongStrays == j.amongStrays(j.tree) &&
			p.store.Passed(j.contentKey, j.tree) == nil {
			rows = append(rows, checklist.Row{
				ID: j.ID, Label: j.label(),
				State: checklist.Failed, Kind: KindFailedBefore, Detail: earlier.Detail,
				Fix: checklist.Fix{ByHand: "Change the code. If the fault was the machine's, `" + checklist.Command(ctx, "check:full") + "` tries again."},
			})
		}
	}
	if rows == nil {
		return nil
	}
	result := &Result{Report: checklist.NewReport(rows...), Tier: string(jobs[0].tier), InputDigest: subject.Digest.String()}
	result.Summary += "; nothing has changed since"
	return result
}
