// Package sprint drives a plan through the other stages:
//
//	preflight → for each ready story: implement → sprint verification → review → merge
//
// It promises three things. A story is done only if a commit on the sprint
// branch says so, with a full receipt for its tree. No work is lost, wherever a
// run is stopped: running it again goes on from there. And the user's files,
// index and stash are untouched until the final merge.
package sprint

import (
	"context"
	"errors"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/stages/plan"
)

// Options say which sprint to run, and how.
type Options struct {
	Dir  string // any folder of the repository; "" for the current one
	Plan string // a file or a folder; "" for the configured or only one

	All      bool // go on with the next sprint after a passed review
	Parallel int  // how many stories run at once; 0 for one
	AllowRed bool // start although the base fails its checks
}

// MaxParallel is the limit of [Options.Parallel].
const MaxParallel = 64

// Run runs the current sprint, or goes on with it. With an error it also returns
// how far it got, if it started.
func Run(ctx context.Context, o Options) (result *Result, err error) {
	if o.Parallel < 0 || o.Parallel > MaxParallel {
		return nil, fault.Usage("-parallel=%d is out of range", o.Parallel).WithFix("Give a number from 1 to %d.", MaxParallel)
	}
	s, err := openSession(ctx, o.Dir, o.Plan)
	if err != nil {
		return nil, err
	}
	result = &Result{Stories: []Story{}}
	defer func() {
		err = errors.Join(err, s.close())
		s.notify(ctx, result, err)
	}()
	first, err := s.current(ctx)
	if err != nil {
		return result, err
	}
	stackedOn := ""
	for _, p := range s.plans[first:] {
		r, err := s.sprint(ctx, p, stackedOn, o, result)
		if err != nil || !o.All || !r.approved {
			return result, err
		}
		// Without merges, each sprint builds on the branch of the one before.
		if !s.config.Sprint.Merge {
			stackedOn = r.head().ID
		}
	}
	return result, nil
}

// sprint runs one plan, and adds what came of it to result.
func (s *session) sprint(ctx context.Context, p *plan.Plan, stackedOn string, o Options, result *Result) (*run, error) {
	r, err := s.newRun(ctx, p, stackedOn)
	if err != nil {
		return nil, err
	}
	err = r.end(ctx, r.drive(ctx, o))
	result.add(ctx, r)
	return r, err
}

func (r *run) drive(ctx context.Context, o Options) error {
	if len(r.plan.Open(r.done)) == 0 && !r.unmerged {
		r.approved, r.summary = true, r.plan.Name+" has nothing left to do"
		return r.settle(ctx)
	}
	if ready, err := r.preflight(ctx, o.AllowRed); err != nil || !ready {
		return err
	}
	if err := r.begin(ctx); err != nil {
		return err
	}
	if err := r.hire(); err != nil {
		return err
	}
	defer r.showLive(ctx)()
	err := r.schedule(ctx, max(o.Parallel, 1))
	if err == nil {
		err = r.finish(ctx)
	}
	return r.atLimit(err)
}
