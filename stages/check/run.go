package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/receipts"
)

// maxRounds bounds how often checks run again because one wrote another's input.
const maxRounds = 3

// run is the one check runner: it takes jobs of any tier to a result.
func (p *pipeline) run(ctx context.Context, tier receipts.Tier, jobs []*job) (*Result, error) {
	checks := make([]checklist.Check, len(jobs))
	for i, j := range jobs {
		checks[i] = checklist.Check{ID: j.ID, Label: j.label(), Needs: j.Needs, Run: j.run}
	}
	list, err := checklist.Declare(checks...)
	if err != nil {
		return nil, err
	}
	var rows []checklist.Row
	for round, again := 1, true; again; round++ {
		rows = list.Run(ctx).Rows
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i, j := range jobs {
			j.result = rows[i].Result
		}
		if again, err = p.conclude(ctx, jobs, round < maxRounds); err != nil {
			return nil, err
		}
	}

	result := &Result{Tier: string(tier), Reused: !slices.ContainsFunc(jobs, (*job).ran)}
	for i, j := range jobs {
		rows[i].Result = j.result
		if j.attempt != nil {
			rows[i].DurationMS = j.attempt.took.Milliseconds()
			result.Findings = append(result.Findings, j.attempt.findings...)
		}
		if j.flaky {
			result.Flaky = append(result.Flaky, j.ID)
			rows[i].Detail = strings.TrimSpace(rows[i].Detail + "\nflaky: it has both passed and failed on this content")
		}
	}
	result.Report = checklist.NewReport(rows...)
	result.Reused = result.Reused && result.Verdict.OK()
	result.DurationMS = time.Since(p.began).Milliseconds()
	return result, nil
}

// conclude scans the tree again, if anything ran, and concludes each job.
func (p *pipeline) conclude(ctx context.Context, jobs []*job, mayRepeat bool) (again bool, err error) {
	if !slices.ContainsFunc(jobs, func(j *job) bool { return j.attempt != nil }) {
		return false, nil
	}
	after, err := p.tree.Rescan(ctx)
	if err != nil {
		return false, err
	}
	p.tree = after
	for _, j := range jobs {
		again = j.conclude(ctx, after, mayRepeat) || again
	}
	p.store.Bound()
	_, _ = trimLogs(p.repo, 0)
	return again, ctx.Err()
}

// record stores the run's receipt, unless the same one is there, and puts it in the result.
func (p *pipeline) record(ctx context.Context, subject receipts.Subject, jobs []*job, result *Result) {
	tier := receipts.Tier(result.Tier)
	result.InputDigest = subject.Digest.String()
	if result.Verdict == checklist.Errored && result.Counts.Failed == 0 {
		return // it says nothing of the content
	}
	receipt := receipts.Receipt{Tier: tier, InputDigest: subject.Digest, Status: status(result.Verdict), CompletedAt: time.Now().UTC()}
	if stored := p.store.Receipt(tier, subject.Digest); result.Reused && stored != nil && stored.Status == receipts.Pass {
		result.Receipt = p.store.ReceiptPath(tier, subject.Digest)
	} else {
		if receipt.WBS = p.WBS; p.WBS == "" {
			branch, _ := p.repo.Branch(ctx)
			receipt.WBS = cmp.Or(branch, "HEAD")
		}
		receipt.RunID = p.runID()
		for _, j := range jobs {
			receipt.Checks = append(receipt.Checks, j.record())
		}
		var err error
		if result.Receipt, err = p.store.PutReceipt(receipt); err != nil {
			result.Next = append(result.Next, fmt.Sprintf("No receipt was stored, so the checks will run again next time: %v", err))
			return
		}
	}
	var observed []receipts.Observation
	for _, j := range jobs {
		observed = append(observed, j.observed...)
	}
	if tier != receipts.Verify && (!result.Reused || !p.store.IsLast(tier, subject, observed)) {
		_ = p.store.SetLast(tier, subject, observed) // it only explains a later miss
	}
}

func (j *job) record() receipts.CheckRecord {
	record := receipts.CheckRecord{ID: j.ID, Cmd: j.commandLine(), Status: status(j.result.State), Key: j.key(), Reused: j.result.Kind == KindReused}
	if j.attempt != nil {
		record.DurationMS, record.LogPath = j.attempt.took.Milliseconds(), j.attempt.logPath
	} else if j.earlier != nil {
		record.DurationMS, record.LogPath = j.earlier.DurationMS, j.earlier.LogPath
	}
	return record
}

func status(state checklist.State) receipts.Status {
	switch {
	case state.OK():
		return receipts.Pass
	case state == checklist.Skipped:
		return receipts.Skipped
	}
	return receipts.Fail
}

func (j *job) commandLine() string {
	var words []string
	switch j.Use {
	case config.Gofmt:
		words = []string{"gofmt", "-l"}
	case config.Govet:
		words = []string{"go", "vet"}
	case config.Gomod:
		words = []string{"go", "mod", "tidy", "-diff"}
	case config.Gotest:
		words = []string{"go", "test", "-count=1"}
	default:
		if j.tier == receipts.Light {
			return cmp.Or(j.Light, j.Run)
		}
		return j.Run
	}
	return proc.Quote(append(words, j.Args...)...)
}

// label is the start of the command line.
func (j *job) label() string {
	const most = 60
	first, _, more := strings.Cut(strings.TrimSpace(j.commandLine()), "\n")
	if more || len(first) > most {
		return strings.ToValidUTF8(first[:min(len(first), most)], "") + " …"
	}
	return first
}
