package reach

import (
	"maps"
	"slices"
	"time"
)

const (
	mostSpans = 12
	leastSpan = 100 * time.Millisecond
	// longestCut keeps a pattern quick to compile.
	longestCut = 40
)

// spanPayoff is how many times as long a span must take as the rest of its process.
var spanPayoff time.Duration = 3

// stopwatch follows one test through a verbose run, to see how much of its time
// goes to which subtest.
type stopwatch struct {
	last            time.Time
	running         bool
	open            map[string]int // the subtests under way, by their first name
	took            map[string]time.Duration
	inside, outside time.Duration
}

func newStopwatch() *stopwatch {
	return &stopwatch{open: map[string]int{}, took: map[string]time.Duration{}}
}

// note takes in that a subtest, or with no name the test itself, has started or stopped.
func (w *stopwatch) note(now time.Time, subtest string, started bool) {
	switch passed := now.Sub(w.last); {
	case len(w.open) > 0:
		w.inside += passed
		for name := range w.open {
			w.took[name] += passed / time.Duration(len(w.open))
		}
	case w.running:
		w.outside += passed
	}
	w.last = now
	switch {
	case subtest == "":
		w.running = started
	case started:
		w.open[subtest]++
	case w.open[subtest] > 1:
		w.open[subtest]--
	default:
		delete(w.open, subtest)
	}
}

// cuts returns the bounds between spans that take about equally long. There are
// none where more processes would cost more than they could save.
func (w *stopwatch) cuts(startup time.Duration) (cuts []string) {
	spans := min(mostSpans, w.inside/max(leastSpan, spanPayoff*(w.outside+startup)))
	if spans < 2 {
		return nil
	}
	share, filled, previous := w.inside/spans, time.Duration(0), ""
	for _, name := range slices.Sorted(maps.Keys(w.took)) {
		if cut := between(previous, name); filled > 0 && filled+w.took[name]/2 > share && len(cut) <= longestCut {
			cuts, filled = append(cuts, cut), 0
		}
		filled, previous = filled+w.took[name], name
	}
	return cuts
}

// between returns the shortest start of b that sorts after a.
func between(a, b string) string {
	for i := range b {
		if b[:i] > a {
			return b[:i]
		}
	}
	return b
}
