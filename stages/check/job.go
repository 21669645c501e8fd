package check

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/receipts"
)

// job is one check in one tier, on its way through a run.
type job struct {
	config.Check
	*view
	p      *pipeline
	tier   receipts.Tier
	needs  []*job // those of Needs, and theirs
	needed bool
	// rebuild has it run despite a pass, for the sake of a check that needs it.
	rebuild bool
	// work runs the check. An error that is a [proc.ExitError] is its failure.
	work func(ctx context.Context, out *output) error
	// scope is what a light run or a verification adds to the key.
	scope []string
	skip  *checklist.Result // why it is not to run

	result    checklist.Result
	earlier   *receipts.Outcome // what held at its key before it ran
	attempt   *attempt          // nil until it has run
	observed  []receipts.Observation
	concluded bool
	flaky     bool
}

// attempt is what a job did when it ran.
type attempt struct {
	since     time.Time // a file changed after this has changed during it
	took      time.Duration
	logPath   string
	findings  []Finding
	sightings []sighting
	parts     []*part
	wrote     []string // the files that it was seen to write
	partial   bool     // it ran one shard's parts, and says nothing of the whole
}

// errOutOfScope is returned by a light check that found nothing to look at.
var errOutOfScope = errors.New("nothing that it covers changed")

const maxRetries = 2

func (p *pipeline) newJob(c config.Check, tier receipts.Tier) *job {
	j := &job{Check: c, p: p, tier: tier}
	switch c.Use {
	case config.Gofmt:
		j.work = func(ctx context.Context, out *output) error { return j.gofmt(ctx, out, j.countedFiles()) }
	case config.Govet:
		j.work = j.govet
	case config.Gomod:
		j.work = func(ctx context.Context, out *output) error { return j.gomod(ctx, out, j.modules) }
	case config.Gotest:
		j.work = j.gotest
	default:
		j.work = j.command
	}
	return j
}

// key is where the job's outcome is stored.
func (j *job) key() receipts.Digest {
	if j.tier == receipts.Full {
		return j.contentKey
	}
	return receipts.Sum(append([]string{string(j.tier), j.contentKey.String()}, j.scope...)...)
}

// stored returns the outcome that holds for the job here, or nil.
func (j *job) stored() *receipts.Outcome {
	outcome := j.p.store.Lookup(j.key(), j.tree)
	if outcome != nil && outcome.AmongStrays && j.p.Swept {
		return nil
	}
	return outcome
}

// amongStrays reports whether the job could use, unobserved, what tree has and
// no clone would. No built-in can.
func (j *job) amongStrays(tree *receipts.Tree) bool {
	return j.Use == "" && !j.p.Swept && tree.HasStrays()
}

func (j *job) mayReuse() bool { return j.Reuse && !j.p.Force && !j.rebuild }

// run is the job's function in the checklist.
func (j *job) run(ctx context.Context) checklist.Result {
	if !j.concluded {
		j.result = j.warned(j.answer(ctx))
	}
	return j.result
}

func (j *job) answer(ctx context.Context) checklist.Result {
	j.attempt, j.earlier = nil, nil
	if j.skip != nil {
		return *j.skip
	}
	// A need may have built what this check is to look at.
	if slices.ContainsFunc(j.needs, func(need *job) bool { return need.attempt != nil }) {
		tree, err := j.tree.Rescan(ctx)
		if err != nil {
			return errored(err)
		}
		j.prepare(ctx, tree)
		for _, need := range j.needs {
			need.markBuilt(tree)
		}
	}
	if exit, ok := errors.AsType[*proc.ExitError](j.err); ok && j.isGo && strings.Contains(exit.Stderr, "go.") {
		// Go refuses a go.mod or a go.work, which is the content's fault.
		return checklist.Result{State: checklist.Failed, Detail: exit.Stderr, Fix: checklist.Fix{ByHand: "Mend the file that Go names."}}
	} else if j.err != nil {
		return errored(j.err)
	}
	j.earlier = j.stored()
	if j.earlier != nil && j.earlier.Status == receipts.Pass && j.mayReuse() {
		j.observed = j.earlier.Observed
		return checklist.Result{State: checklist.Passed, Kind: KindReused, Detail: "passed before on the same inputs"}
	}
	return j.execute(ctx)
}

func (j *job) execute(ctx context.Context) checklist.Result {
	j.attempt = &attempt{since: j.tree.Settle(ctx)}
	j.forgetBuilt()
	out := j.newOutput()
	defer out.close()
	err := j.try(ctx, out)
	for retry := 1; retry <= maxRetries && proc.ExitCode(err) > 0 && out.transient; retry++ {
		out.restart()
		select {
		case <-ctx.Done():
		case <-time.After(time.Duration(retry) * 250 * time.Millisecond):
		}
		err = j.try(ctx, out)
	}
	j.attempt.took, j.attempt.logPath = time.Since(j.attempt.since), out.path

	result := j.judge(ctx, err, out)
	if result.State == checklist.Failed {
		// At once: the run may be killed before it concludes.
		if err := j.revoke(); err != nil {
			result.Detail += "\nAn earlier pass could not be revoked: " + err.Error()
		}
	}
	return result
}

// try runs the work once, within its time.
func (j *job) try(ctx context.Context, out *output) error {
	j.attempt.sightings, j.attempt.parts = nil, nil
	limited, cancel := context.WithTimeout(ctx, j.Timeout)
	defer cancel()
	err := j.work(limited, out)
	out.flush()
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return proc.ErrTimeout
	}
	return err
}

func (j *job) revoke() error {
	err := j.p.store.Revoke(j.key())
	for _, part := range j.attempt.parts {
		if part.failed {
			err = errors.Join(err, j.p.store.Revoke(part.narrowKey), j.p.store.Revoke(part.wideKey))
		}
	}
	return err
}

// ran reports whether the job did any checking of its own.
func (j *job) ran() bool { return j.attempt != nil && j.result.Kind != KindReused }

// eachModule calls check for every module, also after one has failed.
func eachModule(modules []gotool.Module, check func(gotool.Module) error) error {
	var failure error
	for _, m := range modules {
		switch err := check(m); {
		case proc.ExitCode(err) < 0:
			return err
		case failure == nil:
			failure = err
		}
	}
	return failure
}
