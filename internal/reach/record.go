package reach

import (
	"iter"
	"slices"
	"time"
)

// record is what is known of one package's tests under one set of settings.
type record struct {
	Facts  []fact
	Passes []*pass // the newest first
	// Covers is the digest of the test files when each test last had a pass.
	Covers digest
	// Took is each test's last duration, and Startup that of a process with none.
	Took    map[string]time.Duration
	Startup time.Duration
	// Company lists, for a test that does not pass in just any process, the
	// tests that it does pass with, itself among them.
	Company map[string][]string
	// Cuts has the bounds between a slow test's spans, once it has been timed.
	Cuts   map[string][]string
	Failed string // the test that failed last
	// PlainRuns is how many more runs go to the plain go test, since one passed
	// there and not with probes.
	PlainRuns int

	index map[fact]int
}

// pass is one process in which some tests passed.
type pass struct {
	Tests []string
	Span  span   `json:",omitzero"`
	Facts bitset // into the record's
	// Probed is false for a run of the plain go test.
	Probed bool `json:",omitempty"`
	// Contained is set where it showed no sign of changing the work tree, so
	// that it can run beside others, and be killed.
	Contained bool `json:",omitempty"`
	// SeesCost is set where a probe could tip the outcome.
	SeesCost bool `json:",omitempty"`
}

// units returns the names of what passed.
func (p *pass) units() []string {
	if p.Span.isWhole() {
		return p.Tests
	}
	return []string{p.Span.unit(p.Tests[0])}
}

// passesKept is per unit. With more than one, undoing an edit runs nothing.
const passesKept = 3

// add makes p, which rests on facts, the newest pass.
func (r *record) add(p *pass, facts []fact) {
	if r.index == nil {
		r.index = map[fact]int{}
		for i, f := range r.Facts {
			r.index[f] = i
		}
	}
	for _, f := range facts {
		i, known := r.index[f]
		if !known {
			i = len(r.Facts)
			r.Facts, r.index[f] = append(r.Facts, f), i
		}
		p.Facts.set(i)
	}
	r.Passes = slices.Insert(r.Passes, 0, p)
}

// facts yields what a pass rests on.
func (r *record) facts(p *pass) iter.Seq[fact] {
	return func(yield func(fact) bool) {
		for i, f := range r.Facts {
			if p.Facts.has(i) && !yield(f) {
				return
			}
		}
	}
}

// newest returns each unit's newest pass.
func (r *record) newest() map[string]*pass {
	byUnit := map[string]*pass{}
	for _, p := range slices.Backward(r.Passes) {
		for _, unit := range p.units() {
			byUnit[unit] = p
		}
	}
	return byUnit
}

// compacted returns the record less old passes, and tests that are gone.
func (r *record) compacted(tests []string) *record {
	next := &record{
		Took: map[string]time.Duration{}, Company: map[string][]string{},
		Covers: r.Covers, Startup: r.Startup, Failed: r.Failed, PlainRuns: r.PlainRuns,
	}
	room := map[string]int{}
	for _, test := range tests {
		room[test] = passesKept
		if took, ok := r.Took[test]; ok {
			next.Took[test] = took
		}
		if company, ok := r.Company[test]; ok {
			next.Company[test] = company
		}
		if cuts, ok := r.Cuts[test]; ok {
			next.setCuts(test, cuts)
		}
		for _, s := range r.spans(test) {
			room[s.unit(test)] = passesKept
		}
	}
	var kept []*pass
	for _, p := range r.Passes {
		if slices.ContainsFunc(p.units(), func(unit string) bool { return room[unit] > 0 }) {
			kept = append(kept, p)
			for _, unit := range p.units() {
				room[unit]--
			}
		}
	}
	for _, p := range slices.Backward(kept) {
		renumbered := *p
		renumbered.Facts = nil
		next.add(&renumbered, slices.Collect(r.facts(p)))
	}
	return next
}

type bitset []byte

func (b bitset) has(i int) bool { return i/8 < len(b) && b[i/8]&(1<<(i%8)) != 0 }

func (b *bitset) set(i int) {
	for len(*b) <= i/8 {
		*b = append(*b, 0)
	}
	(*b)[i/8] |= 1 << (i % 8)
}

func (b bitset) meets(other bitset) bool {
	for i := range min(len(b), len(other)) {
		if b[i]&other[i] != 0 {
			return true
		}
	}
	return false
}
