package reach

import (
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/proc"
)

const (
	// mostDoubts is how many failures a run puts down to its own splitting
	// before it hands the package to the plain go test.
	mostDoubts = 8
	// plainRuns is how long a package that failed only with probes goes without.
	plainRuns = 20
	// outputBytes is how much of a failed process's output is kept.
	outputBytes = 4 << 20
	// cheapRetry is how long a failed process may take for other company to be tried.
	cheapRetry = 500 * time.Millisecond
)

// confirm returns nil where a process's failure was an artefact: of the tests
// that it held, of those that ran beside it, or of the probes.
func (r *runner) confirm(failed *process) *Failure {
	test := failed.culprit()
	if !failed.span.isWhole() {
		return r.confirmSpan(failed)
	}
	if control := r.control(test); control != nil {
		// These very tests passed, with probes, before the edit. If they now fail
		// with nothing beside them, the edit is the cause.
		again := failed
		if failed.verbose || !failed.unaccompanied || !slices.Equal(control, failed.tests) {
			again = r.retry(control)
		}
		if again.err == nil {
			r.keepCompany(test, control)
			return nil
		}
		if failure := r.verdictOf(again); failure != nil {
			failure.Run = pattern(control[:slices.Index(control, test)+1])
			if failure.Test != test {
				failure.Run = pattern(control)
			}
			return failure
		}
	} else if failed.wall < cheapRetry {
		for _, company := range r.otherCompany(test) {
			if r.retry(company).err == nil {
				r.keepCompany(test, company)
				return nil
			}
		}
	}
	return r.askPlain(r.suite, true)
}

// confirmSpan reports a span that passed before the edit and now fails by
// itself. After any other failure, the test runs whole.
func (r *runner) confirmSpan(failed *process) *Failure {
	test := failed.tests[0]
	if r.control(failed.span.unit(test)) != nil {
		again := failed
		if !failed.unaccompanied {
			again = r.launch(r.ctx, failed.job)
		}
		if failure := r.verdictOf(again); failure != nil {
			failure.Run = pattern(failed.tests)
			return failure
		}
	}
	r.due[test], r.rejoined[test] = nil, true
	return nil
}

// verdictOf returns the failure of a process whose tests themselves failed.
func (r *runner) verdictOf(p *process) *Failure {
	output := p.output.String()
	if proc.ExitCode(p.err) <= 0 || strings.Contains(output, leftOut) {
		return nil
	}
	return r.failed(output+"FAIL\t"+r.under.ImportPath+"\n", p.err)
}

// control returns the tests of a process in which a unit has passed, if nothing
// but the code under test can make it fail now.
func (r *runner) control(unit string) []string {
	p := r.before[unit]
	if p == nil || !p.Probed || p.SeesCost {
		return nil
	}
	for f := range r.record.facts(p) {
		// A test that was itself edited may have come to need another.
		if slices.Contains(p.Tests, f.Name) && f.Kind == kindBody && !r.holds(f) {
			return nil
		}
	}
	if tests := r.inOrder(p.Tests); len(tests) == len(p.Tests) {
		return tests
	}
	return nil
}

// otherCompany returns the processes worth trying for a test with no control:
// alone, and after the quick tests before it if the binary holds them.
func (r *runner) otherCompany(test string) (companies [][]string) {
	companies = append(companies, []string{test})
	earlier := slices.DeleteFunc(slices.Clone(r.tests[:slices.Index(r.tests, test)]), r.isSlow)
	if len(earlier) > 0 && !slices.ContainsFunc(earlier, func(test string) bool { return r.why[test] == "" }) {
		companies = append(companies, append(earlier, test))
	}
	return companies
}

func (r *runner) retry(tests []string) *process {
	p := r.launch(r.ctx, job{tests: tests})
	if p.err == nil {
		r.accept(p)
	}
	return p
}

func (u *suite) keepCompany(test string, company []string) {
	if u.record.Company == nil {
		u.record.Company = map[string][]string{}
	}
	u.record.Company[test] = company
}

// failed returns the failure that a package's output tells of.
func (u *suite) failed(output string, err error) *Failure {
	f := &Failure{Package: u.under.ImportPath, output: output, err: err}
	if _, rest, found := strings.Cut("\n"+output, "\n--- FAIL: "); found {
		f.Test, _, _ = strings.Cut(rest, " ")
		u.record.Failed, u.ran, u.dirty = f.Test, append(u.ran, f.Test), true
	}
	return f
}

// askPlain lets go test judge a whole package. inDoubt says that the probed
// build failed, or its tests did.
func (s *session) askPlain(u *suite, inDoubt bool) *Failure {
	release := s.takePlain()
	defer release()
	if s.going.Err() != nil {
		return nil
	}
	subjects := map[subject]bool{{Kind: kindImports}: true, {Kind: kindData}: true}
	if u.mayRunGo() {
		subjects[subject{Kind: kindTree}] = true
	}
	for _, p := range u.editable(u.under.Package) {
		for _, whole := range u.whole(p, false) {
			subjects[whole] = true
		}
	}
	facts := u.factsOf(subjects)
	output := proc.Tail{Max: outputBytes}
	_, err := u.graph.Module.Test(s.ctx, gotool.TestRun{
		Packages: []string{u.under.ImportPath}, Args: append([]string{"-failfast"}, s.args...), Log: &output,
	})
	if err != nil {
		return u.failed(output.String(), err)
	}
	wasWhole := len(u.why) == len(u.tests)
	u.selectAll("its package runs whole")
	switch {
	case inDoubt && wasWhole:
		u.record.PlainRuns = plainRuns
	case inDoubt:
		// The binary lacked tests that this one may need. The next holds them all.
		u.record = &record{}
	default:
		u.record.PlainRuns = max(0, u.record.PlainRuns-1)
	}
	u.passed(&pass{Tests: u.tests}, facts)
	return nil
}
