package bench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sluice/sluice/internal/bench/edits"
)

func (s *session) measureEdits(ctx context.Context, o edits.Options) (*edits.Result, error) {
	o.Repo, o.Seed, o.Light = s.Repo, uint64(s.Seed), []string{s.sluice, "check:light", "-json"}
	o.Progress = func(line string) { fmt.Fprintln(os.Stderr, line) }
	return edits.Measure(ctx, o)
}

// edits times the way from an edit to a verdict.
func (s *session) edits(ctx context.Context) error {
	r, err := s.measureEdits(ctx, edits.Options{Harmless: s.runs(11), Breaking: (s.runs(11) + 1) / 2})
	if err != nil {
		return err
	}
	medians := func(pairs []edits.Pair) string {
		return fmt.Sprintf("%.2f s, %.2f s, %.1fx",
			edits.Median(pairs, func(p edits.Pair) float64 { return p.Stock.Seconds() }),
			edits.Median(pairs, func(p edits.Pair) float64 { return p.Light.Seconds() }),
			edits.Median(pairs, edits.Pair.Gain))
	}
	share := func(p edits.Pair) string { return fmt.Sprintf("%.2fx", 1/p.Gain()) }
	s.heading("Edit to verdict: medians of stock, light and the gain; then light's time over stock's",
		"Repository", "Harmless", "Breaking", "First run", "Second run", "Worst run")
	s.row(filepath.Base(s.Repo), medians(r.Harmless), medians(r.Breaking), share(r.First), share(r.Everywhere), share(r.Worst()))
	s.disagreements(r)
	return nil
}

// faults counts the planted faults that go test catches and light does not.
func (s *session) faults(ctx context.Context) error {
	r, err := s.measureEdits(ctx, edits.Options{Faults: s.runs(50)})
	if err != nil {
		return err
	}
	s.heading("Planted faults", "Repository", "Caught by go test", "Missed by light", "False alarms")
	s.row(filepath.Base(s.Repo), fmt.Sprint(r.Faults), fmt.Sprint(len(r.Missed)), fmt.Sprint(len(r.FalseAlarms)))
	s.disagreements(r)
	return nil
}

func (s *session) disagreements(r *edits.Result) {
	for _, what := range r.Missed {
		fmt.Fprintln(s.out, "\nMissed:", what)
	}
	for _, what := range r.FalseAlarms {
		fmt.Fprintln(s.out, "\nFalse alarm:", what)
	}
}
