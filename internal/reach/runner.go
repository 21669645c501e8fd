package reach

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/proc"
)

// runner runs one suite from its probed binary.
type runner struct {
	*suite
	*session
	workshop *workshop
	program  *program
	budget   time.Duration // for starting processes

	mu       sync.Mutex // guards the suite while jobs run
	measured bool       // the record's Startup is from this run
	// rejoined are the tests that run whole, since a span failed that may need the others.
	rejoined map[string]bool
}

// run returns the suite's confirmed failure, or nil if it passed or the session
// was stopped.
func (r *runner) run() *Failure {
	for doubts := 0; len(r.pending) > 0 && r.going.Err() == nil; {
		failed := r.round(r.nextJobs())
		if failed == nil || r.going.Err() != nil {
			continue
		}
		if doubts++; doubts > mostDoubts || proc.ExitCode(failed.err) < 0 {
			return r.askPlain(r.suite, true)
		}
		if failure := r.confirm(failed); failure != nil {
			return failure
		}
	}
	return nil
}

// round runs jobs until one fails, and returns that one once all have ended.
func (r *runner) round(jobs []job) (failed *process) {
	going, stop := context.WithCancel(r.going)
	defer stop()
	over := make(chan struct{})
	defer close(over)
	run := func(j job) {
		// A test that is killed cannot put back a file that it changed.
		ctx := r.ctx
		if j.sharing == freely {
			ctx = going
		}
		p := r.launch(ctx, j)
		p.unaccompanied = len(jobs) == 1
		if p.err == nil {
			r.accept(p)
			return
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		if failed == nil && !errors.Is(p.err, context.Canceled) {
			failed = p
			go r.tellUnless(over, r.under.ImportPath, p.culprit())
		}
		stop()
	}
	lane := func(kinds ...sharing) {
		var running sync.WaitGroup
		defer running.Wait()
		for _, kind := range kinds {
			for _, j := range jobs {
				if j.sharing != kind {
					continue
				}
				release := r.slots.take(going)
				if release == nil {
					return
				}
				running.Go(func() {
					defer release()
					run(j)
				})
				if kind == alone {
					running.Wait()
				}
			}
		}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		lane(freely)
	}()
	lane(alone, parallel)
	<-done
	return failed
}

// accept records that a process passed.
func (r *runner) accept(p *process) {
	pass, facts := r.observe(r.workshop, p)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.passed(pass, facts)
	if !p.span.isWhole() {
		return
	}
	for _, test := range p.tests {
		if r.rejoined[test] {
			r.record.setCuts(test, nil)
		}
	}
	startup := p.startup()
	if startup > 0 && (!r.measured || startup < r.record.Startup) {
		r.record.Startup, r.measured = startup, true
	} else if r.record.Startup == 0 {
		r.record.Startup = p.wall
	}
	if startup == 0 && len(p.tests) > 1 {
		return // nothing tells which test took how long
	} else if startup == 0 {
		startup = r.record.Startup
	}
	// A test's own figure leaves out its parallel subtests, so all share the rest.
	rest := p.wall - startup
	for _, test := range p.tests {
		rest -= p.took[test]
	}
	if r.record.Took == nil {
		r.record.Took = map[string]time.Duration{}
	}
	for _, test := range p.tests {
		r.record.Took[test] = p.took[test] + max(rest, 0)/time.Duration(len(p.tests))
		if _, timed := r.record.Cuts[test]; !timed && p.stopwatches[test] != nil && r.isSlow(test) && pass.Contained && maySplit(r.program.args) {
			r.record.setCuts(test, p.stopwatches[test].cuts(r.record.Startup))
		}
	}
}

// passed records a pass, and takes its tests off the list.
func (u *suite) passed(p *pass, facts []fact) {
	u.record.add(p, facts)
	u.ran, u.dirty = append(u.ran, p.Tests...), true
	if !p.Span.isWhole() {
		test := p.Tests[0]
		if u.due[test] = slices.DeleteFunc(u.due[test], func(s span) bool { return s == p.Span }); len(u.due[test]) > 0 {
			return
		}
	}
	done := setOf(p.Tests)
	u.pending = slices.DeleteFunc(slices.Clone(u.pending), func(test string) bool { return done[test] })
	if done[u.record.Failed] {
		u.record.Failed = ""
	}
}
