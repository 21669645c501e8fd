package reach

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	// slowTest is the duration from which a test gets a process to itself.
	slowTest = 30 * time.Millisecond
	// patternBytes keeps -test.run within the limit on one argument.
	patternBytes = 64 << 10
)

// startupBudget is the least that a package may spend on starting more
// processes, each of which makes the next selection finer.
var startupBudget = 80 * time.Millisecond

// sharing says what a job can run beside, in its own package.
type sharing int

const (
	alone    sharing = iota // it may change files that another uses
	parallel                // the same, but it calls t.Parallel
	freely                  // it is known to change none
)

// job is the tests of one process.
type job struct {
	tests   []string
	span    span
	sharing sharing
	// verbose is not set for a slow test that has been timed: it may have thousands of subtests.
	verbose bool
}

// needed lists the tests that the binary must hold: the selected ones, and
// those that may have to run with them.
func (u *suite) needed() []string {
	var needed []string
	added := map[*pass]bool{nil: true}
	for _, test := range u.pending {
		needed = append(append(needed, test), u.record.Company[test]...)
		if p := u.before[test]; !added[p] {
			needed, added[p] = append(needed, p.Tests...), true
		}
	}
	return needed
}

// inOrder returns those of the package's tests that are among tests.
func (u *suite) inOrder(tests []string) []string {
	among := setOf(tests)
	return slices.DeleteFunc(slices.Clone(u.tests), func(test string) bool { return !among[test] })
}

func setOf(tests []string) map[string]bool {
	set := make(map[string]bool, len(tests))
	for _, test := range tests {
		set[test] = true
	}
	return set
}

func (u *suite) isSlow(test string) bool {
	return u.record.Took[test] > max(slowTest, u.record.Startup)
}

func (u *suite) sharingOf(test string, s span) sharing {
	switch last := u.lastPass(test, s); {
	case u.record.Company[test] != nil:
		return alone
	case last != nil && last.Contained:
		return freely
	case u.under.isParallel(test):
		return parallel
	default:
		return alone
	}
}

func (u *suite) newJob(tests []string) job {
	_, timed := u.record.Cuts[tests[0]]
	j := job{tests: tests, sharing: freely, verbose: len(tests) > 1 || !timed || !u.isSlow(tests[0])}
	for _, test := range tests {
		j.sharing = min(j.sharing, u.sharingOf(test, span{}))
	}
	return j
}

// jobsOf returns the processes of one slow test.
func (u *suite) jobsOf(test string) (jobs []job) {
	for _, s := range u.due[test] {
		jobs = append(jobs, job{tests: []string{test}, span: s, sharing: u.sharingOf(test, s)})
	}
	if jobs == nil {
		return []job{u.newJob([]string{test})}
	}
	return jobs
}

// nextJobs returns the next round: the test that failed last, or else the quick
// tests, or else the slow ones.
func (r *runner) nextJobs() []job {
	failed := r.record.Failed
	if r.record.Startup == 0 {
		// TestMain may take long, so it runs once until that is measured.
		if main, _ := r.under.testFunction("TestMain"); main != nil {
			return r.batches(r.pending, 1)
		}
		return []job{r.newJob(r.companyOf(r.pending[0]))}
	}
	if r.record.Startup < startupBudget && slices.Contains(r.pending, failed) && !r.isSlow(failed) {
		return []job{r.newJob(r.companyOf(failed))}
	}
	var quickJobs, slowJobs []job
	placed := map[string]bool{}
	for _, test := range slices.Backward(r.pending) { // the later test's company holds the earlier
		if r.record.Company[test] != nil && !placed[test] {
			company := r.companyOf(test)
			for _, member := range company {
				placed[member] = true
			}
			if slices.ContainsFunc(company, r.isSlow) {
				slowJobs = append(slowJobs, r.newJob(company))
			} else {
				quickJobs = append(quickJobs, r.newJob(company))
			}
		}
	}
	var quick []string
	for _, test := range r.pending {
		switch {
		case placed[test]:
		case r.isSlow(test) && r.record.Startup < startupBudget:
			slowJobs = append(slowJobs, r.jobsOf(test)...)
		default:
			quick = append(quick, test)
		}
	}
	if quickJobs = append(quickJobs, r.batches(quick, int(r.budget/r.record.Startup))...); len(quickJobs) > 0 {
		return quickJobs
	}
	return slowJobs
}

func (u *suite) companyOf(test string) []string {
	return u.inOrder(append([]string{test}, u.record.Company[test]...))
}

// batches spreads tests over about so many processes. Neighbours stay together,
// since they tend to reach the same code.
func (u *suite) batches(tests []string, processes int) (jobs []job) {
	var kinds [freely + 1][]string
	for _, test := range tests {
		kind := alone
		if processes > 1 {
			kind = u.sharingOf(test, span{})
		}
		kinds[kind] = append(kinds[kind], test)
	}
	size := (len(tests) + max(processes, 1) - 1) / max(processes, 1)
	for _, rest := range kinds {
		for len(rest) > 0 {
			n, bytes := 0, 0
			for ; n < min(size, len(rest)) && bytes < patternBytes; n++ {
				bytes += len(rest[n]) + 1
			}
			jobs, rest = append(jobs, u.newJob(rest[:n:n])), rest[n:]
		}
	}
	return jobs
}

// slots limits the test processes of all packages. One that has run for a while
// may well be asleep, so it stops counting against the cores.
type slots struct{ busy, all chan struct{} }

func newSlots() slots {
	cores := runtime.GOMAXPROCS(0)
	return slots{make(chan struct{}, cores), make(chan struct{}, max(8, 2*cores))}
}

// take waits for a slot. It returns nil if ctx ends first.
func (s slots) take(ctx context.Context) (release func()) {
	s.all <- struct{}{}
	s.busy <- struct{}{}
	idle := sync.OnceFunc(func() { <-s.busy })
	timer := time.AfterFunc(slowTest, idle)
	release = func() {
		timer.Stop()
		idle()
		<-s.all
	}
	if ctx.Err() != nil {
		release()
		return nil
	}
	return release
}
