// Package edits measures the time from an edit to a verdict, for the light tier
// and for the stock Go commands, and how many faults the light tier misses.
//
// Each side works in a clone of its own, so neither warms Go's caches for the
// other, and both get the same seeded edits. The repository itself is only read.
package edits

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/sluice/sluice/internal/proc"
)

// Options say what to measure.
type Options struct {
	Repo  string   // a git repository with a Go module at its top
	Light []string // the command that runs the light tier and prints JSON
	Seed  uint64
	// Harmless and Breaking are the edits to time, and Faults the untimed ones
	// that go test catches.
	Harmless, Breaking, Faults int
	Progress                   func(line string)
}

// Pair is one edit, judged by both sides.
type Pair struct {
	Edit         string
	Stock, Light time.Duration
	Ran, Total   int // the tests that light ran, of those in the affected packages
}

// Result is what one repository showed.
type Result struct {
	// First is light's first run, with no record, against Go's warm caches. In
	// Everywhere, the second, every package has an edit.
	First, Everywhere  Pair
	Harmless, Breaking []Pair
	Faults             int      // that go test caught
	Missed             []string // those of them that light passed
	FalseAlarms        []string // edits that light failed and go vet and go test passed
}

// triesPerEdit bounds the search, since many a fault goes unnoticed by any test.
const triesPerEdit = 20

type bench struct {
	Options
	Result
	stock, light clone
	sites        []site
	random       *rand.Rand
	limit        time.Duration // after which a fault is taken for an endless loop
}

// Measure runs the benchmark. Edits come in series, as in a day's work: a
// harmless one is committed, and a breaking one undone.
func Measure(ctx context.Context, o Options) (*Result, error) {
	scratch, err := os.MkdirTemp("", "sluice-edits-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	if scratch, err = filepath.EvalSymlinks(scratch); err != nil {
		return nil, err
	}
	b := &bench{
		Options: o, random: rand.New(rand.NewPCG(o.Seed, 0)),
		stock: clone(filepath.Join(scratch, "stock")), light: clone(filepath.Join(scratch, "light")),
	}
	for _, step := range []func(context.Context) error{b.setUp, b.timeFirstRuns, b.timeHarmless, b.timeBreaking, b.plantFaults} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return &b.Result, nil
}

func (b *bench) setUp(ctx context.Context) (err error) {
	for _, c := range []clone{b.stock, b.light} {
		if err := c.from(ctx, b.Repo); err != nil {
			return err
		}
		run, err := c.runStock(ctx, 0)
		b.limit = max(b.limit, 10*time.Second+run.took*3/2)
		if err == nil && run.failed { // a test may be flaky
			run, err = c.runStock(ctx, 0)
		}
		if err != nil {
			return err
		}
		if run.failed {
			return fmt.Errorf("go vet or go test fails in %s before any edit:\n%s", b.Repo, run.excerpt())
		}
	}
	if b.sites, err = findSites(ctx, string(b.light)); err == nil && len(b.sites) == 0 {
		err = fmt.Errorf("%s has no function to edit", b.Repo)
	}
	return err
}

// draw returns an edit to a random function, or false if it found none.
func (b *bench) draw(mutate mutation) (edit, bool) {
	return b.sites[b.random.IntN(len(b.sites))].apply(string(b.light), mutate, b.random)
}

func (b *bench) timeFirstRuns(ctx context.Context) (err error) {
	if b.First, err = b.timeOneHarmless(ctx, 0); err != nil {
		return err
	}
	var all []edit
	edited := map[string]bool{}
	for _, i := range b.random.Perm(len(b.sites)) {
		if s := b.sites[i]; !edited[filepath.Dir(s.file)] {
			if e, ok := s.apply(string(b.light), harmless(b.random), b.random); ok {
				all, edited[filepath.Dir(s.file)] = append(all, e), true
			}
		}
	}
	b.Everywhere, _, err = b.timePair(ctx, 1, "a statement added to each package", all...)
	return err
}

func (b *bench) timeHarmless(ctx context.Context) error {
	for i := range b.Options.Harmless {
		pair, err := b.timeOneHarmless(ctx, i)
		if err != nil {
			return err
		}
		b.Result.Harmless = append(b.Result.Harmless, pair)
	}
	return nil
}

func (b *bench) timeOneHarmless(ctx context.Context, turn int) (Pair, error) {
	for range triesPerEdit {
		if e, ok := b.draw(harmless(b.random)); ok {
			if pair, passed, err := b.timePair(ctx, turn, e.what, e); err != nil || passed {
				return pair, err
			}
		}
	}
	return Pair{}, errors.New("found no harmless edit")
}

// timePair gives edits to both sides, which take turns at going first, and
// commits them if they pass. Even an idle statement can fail a test of line numbers.
func (b *bench) timePair(ctx context.Context, turn int, what string, edits ...edit) (pair Pair, passed bool, err error) {
	if err := errors.Join(b.stock.write(edits...), b.light.write(edits...)); err != nil {
		return pair, false, err
	}
	var stock, light verdict
	for side := range 2 {
		if side == turn%2 {
			stock, err = b.stock.runStock(ctx, 0)
		} else {
			light, err = b.light.runLight(ctx, b.Light, 0)
		}
		if err != nil {
			return pair, false, err
		}
	}
	if stock.failed && !light.failed { // a flaky test is no catch
		again, err := b.stock.runStock(ctx, 0)
		if err != nil {
			return pair, false, err
		}
		stock.failed = again.failed
	}
	pair = b.compare(what, stock, light)
	if stock.failed {
		return pair, false, errors.Join(b.stock.undo(ctx), b.light.undo(ctx))
	}
	return pair, true, errors.Join(b.stock.commit(ctx), b.light.commit(ctx))
}

func (b *bench) compare(what string, stock, light verdict) Pair {
	switch {
	case stock.failed && !light.failed:
		b.Missed = append(b.Missed, what)
		b.Progress(stock.excerpt())
	case light.failed && !stock.failed:
		b.FalseAlarms = append(b.FalseAlarms, what)
		b.Progress(light.excerpt())
	}
	b.Progress(fmt.Sprintf("%s: stock %s, light %s, %d of %d tests", what, stock, light, light.Tests.Ran, light.Tests.Total))
	return Pair{what, stock.took, light.took, light.Tests.Ran, light.Tests.Total}
}

// timeBreaking times the faults that light catches. Whether it misses any is
// for plantFaults to find, since each look costs a run of the whole suite.
func (b *bench) timeBreaking(ctx context.Context) error {
	return b.eachFault(ctx, b.Options.Breaking, func(e edit, light verdict) (counts bool, err error) {
		if !light.failed {
			return false, nil
		}
		stock, err := b.stock.runStock(ctx, b.limit)
		if err != nil {
			return false, err
		}
		if pair := b.compare(e.what, stock, light); stock.failed {
			b.Result.Breaking = append(b.Result.Breaking, pair)
		}
		return stock.failed, nil
	})
}

func (b *bench) plantFaults(ctx context.Context) error {
	return b.eachFault(ctx, b.Options.Faults, func(e edit, light verdict) (counts bool, err error) {
		stock, err := b.stock.run(ctx, b.limit, "go", "test", "-failfast", "./...")
		if err != nil {
			return false, err
		}
		if stock.failed && !light.failed { // a flaky test is no catch
			if stock, err = b.stock.run(ctx, b.limit, "go", "test", "-failfast", "./..."); err != nil {
				return false, err
			}
		}
		b.compare(e.what, stock, light)
		if stock.failed {
			b.Result.Faults++
		}
		return stock.failed, nil
	})
}

// eachFault plants faults on both sides until judge has counted so many. It
// passes over those that the compiler or vet finds, and those that hang.
func (b *bench) eachFault(ctx context.Context, count int, judge func(edit, verdict) (counts bool, err error)) error {
	for tries := count * triesPerEdit; count > 0 && tries > 0; tries-- {
		e, ok := b.draw(faulty)
		if !ok {
			continue
		}
		if err := errors.Join(b.stock.write(e), b.light.write(e)); err != nil {
			return err
		}
		counts := false
		light, err := b.light.runLight(ctx, b.Light, b.limit)
		if err == nil && !light.failedBeforeTests() {
			counts, err = judge(e, light)
		}
		if errors.Is(err, proc.ErrTimeout) {
			b.Progress(e.what + ": never ends")
			err = nil
		}
		if err := errors.Join(err, b.stock.undo(ctx), b.light.undo(ctx)); err != nil {
			return err
		}
		if counts {
			count--
		}
	}
	return nil
}
