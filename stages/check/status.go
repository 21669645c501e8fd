package check

import (
	"context"
	"fmt"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/phrase"
	"github.com/sluice/sluice/receipts"
)

// Status says whether [Full] would answer from a receipt, and if not, what
// changed. It runs no check and stores no verdict.
func Status(ctx context.Context, o Options) (*StatusResult, error) {
	p, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	defer p.close()
	jobs, err := p.fullJobs(ctx)
	if err != nil {
		return nil, err
	}
	subject := p.subject(jobs)
	decision := p.decide(ctx, subject, jobs)
	result := &StatusResult{Passed: decision.Reason == receipts.ReasonOK, Receipt: decision.Receipt, InputDigest: subject.Digest.String()}
	for _, j := range jobs {
		if !j.Reuse && result.Passed {
			decision.Reason, decision.Changed = receipts.ReasonStale, append(decision.Changed, "check "+j.ID+" has reuse = false")
		}
	}
	result.Reuse, result.Reason = decision.Reason == receipts.ReasonOK, string(decision.Reason)
	result.Changed = append([]string{}, decision.Changed...)

	row := checklist.Row{ID: "receipt", Label: "the full tier's receipt", State: checklist.Passed, Kind: result.Reason, Detail: decision.Receipt}
	if !result.Reuse {
		row.State, row.Detail = checklist.Failed, explain(decision.Reason)
		row.Fix = checklist.Fix{Command: checklist.Command(ctx, "check:full"), Why: "runs what has no pass on this content"}
		if len(result.Changed) > 0 {
			row.Detail = "changed since the last run:\n" + phrase.Abridge(result.Changed, "\n", maxFindings)
		}
	}
	result.Report = checklist.NewReport(row)
	result.Summary = result.Reason + ": " + explain(decision.Reason)
	return result, nil
}

func explain(reason receipts.Reason) string {
	switch reason {
	case receipts.ReasonOK:
		return "the full tier has passed on this content"
	case receipts.ReasonMissing:
		return "there is no receipt"
	case receipts.ReasonFailed:
		return "the last full run failed"
	case receipts.ReasonLightOnly:
		return "only the light tier has passed on this content"
	}
	return "no receipt holds for this content"
}

// Prune removes the receipts and the checks' logs that have not been used for
// thirty days, and the oldest beyond the store's bounds.
func Prune(ctx context.Context, o Options) (*checklist.Report, error) {
	repo, err := git.Open(ctx, o.Dir)
	if err != nil {
		return nil, err
	}
	entries, err := receipts.Open(repo).Prune()
	if err != nil {
		return nil, err
	}
	runs, err := trimLogs(repo, receipts.MaxIdle)
	if err != nil {
		return nil, err
	}
	summary := fmt.Sprintf("removed %s and the logs of %s", phrase.Count(entries, "stored entry"), phrase.Count(runs, "run"))
	report := checklist.NewReport(checklist.Row{ID: "prune", Label: "the store and the logs", State: checklist.Passed, Detail: summary})
	report.Summary = summary
	return &report, nil
}
