package reach

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/gotool"
)

// TestOptions say which tests may run, and how.
type TestOptions struct {
	Packages []*gotool.Package // of the graph's own
	Args     []string          // for go test
	// Salt stands for whatever else can change a verdict, such as the
	// environment. A pass under one salt says nothing under another.
	Salt string
	// HeldUp, if set, hears of a failure whose report has to wait for other tests.
	HeldUp func(importPath, test string)
}

// Selection is the tests that an edit can reach. Close it when done.
type Selection struct {
	*Edit
	// Documents are the changed prose files that a test is known to read.
	Documents []string

	args   []string
	heldUp func(importPath, test string)
	suites []*suite // in the order to run them
	// unsure are packages with no record that may read a changed file. Go's own
	// cache knows.
	unsure []*gotool.Package
	total  int

	workshop func() *workshop // nil where no test is to be probed
	close    func()
}

// suite is one package's share of a selection.
type suite struct {
	*view
	tests   []string // all of them, in order
	pending []string // the selected ones that have yet to pass
	why     map[string]string
	due     map[string][]span // of a pending test that runs in spans, those yet to pass
	plain   bool              // it runs whole, by the plain go test

	file   string
	record *record
	before map[string]*pass // each unit's newest pass before this run
	dirty  bool             // the record has changed
	ran    []string
}

// Select decides which tests to run. It starts no process.
func (e *Edit) Select(o TestOptions) *Selection {
	s := &Selection{heldUp: o.HeldUp, Edit: e, args: withoutCoverage(o.Args), close: func() {}}
	key := e.settingsKey(s.args, o.Salt)
	reached, inScope := e.affected(e.code), e.affected(slices.Concat(e.code, slices.Collect(maps.Keys(e.cosmetic))))
	built := e.affected(e.productChanges())
	canProbe := canProbe(e.settings, s.args)

	var (
		mu      sync.Mutex
		workers errgroup.Group
	)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, p := range o.Packages {
		if !p.HasTests() {
			continue
		}
		workers.Go(func() error {
			u := &suite{view: &view{Edit: e, under: e.source(p)}, file: e.store.path(key, p.ImportPath), why: map[string]string{}, due: map[string][]span{}}
			u.record = load[record](u.file)
			u.before = u.record.newest()
			isUnknown := !reached[p] && u.record.Covers != u.testsSum()
			whole := reached[p] || isUnknown && (len(u.namedProse()) > 0 || u.mayBuild(built))
			watching := u.watching()
			if whole || inScope[p] || len(watching) > 0 {
				u.choose(whole, watching, canProbe)
			}
			documents := u.documents()
			mu.Lock()
			defer mu.Unlock()
			s.total, s.Documents = s.total+len(u.tests), append(s.Documents, documents...)
			if u.plain || len(u.pending) > 0 {
				s.suites = append(s.suites, u)
			} else if isUnknown && !whole && len(e.data) > 0 {
				s.unsure = append(s.unsure, p)
			}
			return nil
		})
	}
	_ = workers.Wait()
	slices.SortFunc(s.suites, func(a, b *suite) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.under.ImportPath, b.under.ImportPath))
	})
	slices.SortFunc(s.unsure, func(a, b *gotool.Package) int { return cmp.Compare(a.ImportPath, b.ImportPath) })
	if slices.ContainsFunc(s.suites, func(u *suite) bool { return !u.plain }) {
		s.workshop = sync.OnceValue(s.openWorkshop)
	}
	return s
}

// Close ends the build and removes its files.
func (s *Selection) Close() { s.close() }

// rank puts first what failed last, then the edited packages, then those that
// import least, which lie nearest to them.
func (u *suite) rank() int {
	switch {
	case u.record.Failed != "":
		return -2
	case u.isEdited(u.under.Package):
		return -1
	default:
		return len(u.editable(u.under.Package))
	}
}

// documents returns the changed prose that the tests name or were seen to read.
func (u *suite) documents() []string {
	read := u.namedProse()
	for _, f := range u.record.Facts {
		if f.Kind == kindPath && slices.Contains(u.prose, u.abs(f.Name)) {
			read = append(read, u.abs(f.Name))
		}
	}
	return read
}

// watching returns the tests that are known to depend on a changed file in a
// way that imports do not show.
func (u *suite) watching() map[string]bool {
	var changed bitset
	for i, f := range u.record.Facts {
		if u.concerns(f.subject) && !u.holds(f) {
			changed.set(i)
		}
	}
	watching := map[string]bool{}
	for unit, p := range u.before {
		if test, _, _ := strings.Cut(unit, "/"); p.Facts.meets(changed) {
			watching[test] = true
		}
	}
	return watching
}

// choose selects, of all tests or of those watching, the ones with no pass that
// still holds.
func (u *suite) choose(whole bool, watching map[string]bool, canProbe bool) {
	u.tests = u.under.testNames()
	if !whole && len(watching) == 0 {
		return
	}
	if u.isBroken() {
		u.selectAll("its package does not build")
		return
	}
	var stale bitset
	for i, f := range u.record.Facts {
		if !u.holds(f) {
			stale.set(i)
		}
	}
	holds := map[string]bool{}
	for _, p := range u.record.Passes {
		if !p.Facts.meets(stale) {
			for _, unit := range p.units() {
				holds[unit] = true
			}
		}
	}
	if len(u.tests) == 0 { // TestMain or init alone may be the test
		u.plain = whole && (len(u.under.tested().symbols[startup].refs) > 0 || len(u.under.external().symbols[startup].refs) > 0)
		return
	}
	for _, test := range u.tests {
		if holds[test] || !whole && !watching[test] {
			continue
		}
		newest := u.before[test]
		if spans := u.record.spans(test); spans != nil {
			if u.due[test] = slices.DeleteFunc(spans, func(s span) bool { return holds[s.unit(test)] }); len(u.due[test]) == 0 {
				continue
			}
			newest = u.lastPass(test, u.due[test][0])
		}
		u.pending = append(u.pending, test)
		u.why[test] = u.whyStale(newest, stale)
	}
	if len(u.pending) > 0 && (!canProbe || u.record.PlainRuns > 0) {
		u.selectAll("its package runs whole")
	}
}

// lastPass returns the newest pass of a span before this run, or else of its test.
func (u *suite) lastPass(test string, s span) *pass {
	return cmp.Or(u.before[s.unit(test)], u.before[test])
}

func (u *suite) isBroken() bool {
	return !u.under.parses() || slices.ContainsFunc(u.graph.Closure(u.under.Package), func(p *gotool.Package) bool {
		return p.Error != nil || u.isEdited(p) && u.source(p).imported() == nil
	})
}

// selectAll hands the package to the plain go test.
func (u *suite) selectAll(why string) {
	u.plain, u.pending = true, u.tests
	for _, test := range u.tests {
		u.why[test] = cmp.Or(u.why[test], why)
	}
}

func (u *suite) whyStale(newest *pass, stale bitset) string {
	if newest != nil {
		for i, f := range u.record.Facts {
			if stale.has(i) && newest.Facts.has(i) {
				return f.why()
			}
		}
	}
	return "it has no record"
}
