package reach

import (
	"context"
	"io"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/proc"
)

// Outcome says which tests ran.
type Outcome struct {
	Total  int // the tests of the packages that the edit affects
	Ran    []Test
	Unrun  []Test // selected, but left at the first failure
	Failed *Failure
	Asked  []*gotool.Package // those left to Go's own cache
}

// Failure says what failed.
type Failure struct {
	Package string
	Test    string // "" where the package failed as a whole
	Run     string // a pattern for -run that shows it; "" where it takes the whole package

	output string
	err    error
}

// Test is a top-level test, fuzz target or example, and why it was selected.
type Test struct{ Package, Name, Why string }

// session is what the suites of one run share.
type session struct {
	ctx context.Context
	// going ends at the first failure. Nothing starts after that.
	going context.Context
	args  []string
	slots slots
	plain chan struct{}

	heldUp func(importPath, test string)
}

// patience is how long a failure waits in silence.
const patience = 2 * time.Second

// tellUnless tells of a failure if the wait for other tests is not over soon. The
// fault may have sent one of them into an endless loop.
func (s *session) tellUnless(over <-chan struct{}, importPath, test string) {
	select {
	case <-over:
	case <-time.After(patience):
		if s.heldUp != nil {
			s.heldUp(importPath, test)
		}
	}
}

func (s *session) takePlain() (release func()) {
	s.plain <- struct{}{}
	return func() { <-s.plain }
}

// Run runs the selected tests up to the first failure, whose output goes to log.
// An error that is a [proc.ExitError] means that a test failed or did not build.
func (s *Selection) Run(ctx context.Context, log io.Writer) (Outcome, error) {
	going, stop := context.WithCancel(ctx)
	defer stop()
	shared := &session{
		ctx: ctx, going: going, args: s.args, heldUp: s.heldUp,
		slots: newSlots(), plain: make(chan struct{}, runtime.GOMAXPROCS(0)),
	}
	w := s.probedBuild()
	if w != nil {
		context.AfterFunc(going, w.stop)
	}
	var (
		first   *Failure
		once    sync.Once
		running sync.WaitGroup
		over    = make(chan struct{})
	)
	for _, u := range s.suites {
		running.Go(func() {
			if failure := shared.run(u, w); failure != nil {
				once.Do(func() {
					first = failure
					go shared.tellUnless(over, failure.Package, failure.Test)
				})
				stop()
			}
		})
	}
	running.Wait()
	close(over)
	outcome := s.outcome(first)
	if err := ctx.Err(); err != nil {
		return outcome, err
	}
	s.remember()
	if first != nil {
		_, _ = io.WriteString(log, first.output)
		return outcome, first.err
	}
	outcome.Asked = s.unsure
	return outcome, s.testCached(ctx, log, outcome.Asked, s.args)
}

// Skip returns the outcome of running nothing.
func (s *Selection) Skip() Outcome { return s.outcome(nil) }

// probedBuild starts the build, or returns nil where there is none.
func (s *Selection) probedBuild() *workshop {
	if s.workshop == nil {
		return nil
	}
	return s.workshop()
}

func (s *session) run(u *suite, w *workshop) *Failure {
	if w == nil || w.binaries[u] == nil {
		return s.askPlain(u, false)
	}
	program := <-w.binaries[u]
	if program == nil {
		return s.askPlain(u, true)
	}
	r := &runner{suite: u, session: s, workshop: w, program: program, budget: startupBudget, rejoined: map[string]bool{}}
	if len(u.before) == 0 { // what is learned now serves every later run
		r.budget = max(r.budget, time.Since(w.started)/time.Duration(4*len(w.binaries)))
	}
	return r.run()
}

// testCached runs go test with its cache of results.
func (e *Edit) testCached(ctx context.Context, log io.Writer, packages []*gotool.Package, args []string) error {
	return proc.EachBatch(gotool.ImportPaths(packages), func(batch []string) error {
		cmd := e.graph.Module.Cmd(slices.Concat([]string{"test"}, batch, args)...)
		cmd.Stdout, cmd.Stderr = log, log
		return proc.Run(ctx, cmd)
	})
}

func (s *Selection) outcome(first *Failure) Outcome {
	outcome := Outcome{Total: s.total, Failed: first}
	for _, u := range s.suites {
		ran := setOf(u.ran)
		for _, name := range u.tests {
			test := Test{u.under.ImportPath, name, u.why[name]}
			switch {
			case ran[name] && test.Why == "":
				test.Why = "a selected test runs with it"
				fallthrough
			case ran[name]:
				outcome.Ran = append(outcome.Ran, test)
			case test.Why != "":
				outcome.Unrun = append(outcome.Unrun, test)
			}
		}
	}
	return outcome
}

// remember saves what was learned, unless it is not known what was built.
func (s *Selection) remember() {
	if !slices.ContainsFunc(s.suites, func(u *suite) bool { return u.dirty }) {
		return
	}
	for _, u := range s.suites {
		if u.dirty && u.isAsRead() {
			if newest := u.record.newest(); !slices.ContainsFunc(u.tests, func(test string) bool { return newest[test] == nil }) {
				u.record.Covers = u.testsSum()
			}
			save(u.file, u.record.compacted(u.tests))
		}
	}
	s.store.bound()
}

// isAsRead reports whether the suite's source has stood still since the edit
// was taken in.
func (u *suite) isAsRead() bool {
	for _, p := range u.editable(u.under.Package) {
		if !u.stoodStill(u.filesOf(p)) {
			return false
		}
	}
	return true
}
