package check

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/glob"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/receipts"
)

// pipeline is one invocation: a work tree, its checks, and what they share.
type pipeline struct {
	Options
	repo    *git.Repo
	store   *receipts.Store
	found   *receipts.Tree // the first scan
	tree    *receipts.Tree // the latest
	jobs    []*job         // of the pipeline's checks
	environ []string
	writes  glob.Set // of all checks
	began   time.Time
	runID   func() string
	logDir  func() string
	gocache *goCache
}

func open(ctx context.Context, o Options) (*pipeline, error) {
	p := &pipeline{Options: o, environ: proc.Environ(), began: time.Now()}
	var err error
	if p.repo, err = git.Open(ctx, o.Dir); err != nil {
		return nil, err
	}
	if p.Config == nil {
		if p.Config, err = config.Load(p.repo.Root); err != nil {
			return nil, err
		}
	}
	if p.tree, err = receipts.Scan(ctx, p.repo); err != nil {
		return nil, err
	}
	p.found = p.tree
	for _, c := range p.Config.Checks {
		p.writes = append(p.writes, c.Writes...)
	}
	p.store, p.gocache = receipts.Open(p.repo), newGoCache(p.repo)
	p.runID = sync.OnceValue(newRunID)
	p.logDir = sync.OnceValue(p.makeLogDir)
	return p, nil
}

// close keeps what makes the next invocation quick.
func (p *pipeline) close() { p.tree.Save() }

// fullJobs returns the checks of the full tier, each with its key.
func (p *pipeline) fullJobs(ctx context.Context) ([]*job, error) {
	needsNoModule := func(c config.Check) bool { return c.Use == "" || c.Use == config.Gofmt && !p.Config.Implicit }
	if !slices.ContainsFunc(p.Config.Checks, needsNoModule) && len(goModFiles(p.tree)) == 0 {
		return nil, fault.Usage("%w: there is no Go module, and %s declares no command", ErrNoChecks, config.FileName).
			WithFix("Run `%s`, or add a [[check]] with id and run to %s.", checklist.Command(ctx, "pipeline:init"), config.FileName)
	}
	jobs := make([]*job, len(p.Config.Checks))
	for i, c := range p.Config.Checks {
		j := p.newJob(c, receipts.Full)
		for _, need := range jobs[:i] {
			if slices.Contains(c.Needs, need.ID) {
				j.needs = append(append(j.needs, need), need.needs...)
				need.needed = true
			}
		}
		j.prepare(ctx, p.tree)
		jobs[i] = j
	}
	p.jobs = jobs
	return jobs, ctx.Err()
}

// subject describes the jobs to the reuse rule.
func (p *pipeline) subject(jobs []*job) receipts.Subject {
	subject := receipts.Subject{Tree: p.tree, Counts: func(f receipts.File) bool {
		return slices.ContainsFunc(jobs, func(j *job) bool { return j.counts(f) })
	}}
	keys := make([]receipts.Input, len(jobs))
	for i, j := range jobs {
		keys[i] = receipts.Input{Name: j.ID, Digest: j.contentKey}
		subject.Inputs = append(subject.Inputs, j.inputs...)
	}
	subject.Digest = receipts.Key(keys)
	return subject
}
