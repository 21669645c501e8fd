package bench

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/proc"
)

// contender is a command to time. It must exit with 0.
type contender struct {
	dir  string
	args []string
	env  []string // added to the environment
	// before, if set, is run ahead of each timing and is not timed.
	before func() error
}

// timing is the median time and the largest memory of several runs.
type timing struct {
	median time.Duration
	peak   int64 // bytes
}

func (t timing) String() string {
	if t.median >= time.Second {
		return fmt.Sprintf("%.2f s", t.median.Seconds())
	}
	return fmt.Sprintf("%.1f ms", t.median.Seconds()*1000)
}

// ratio says how many times as long a took as b.
func ratio(a, b timing) string { return fmt.Sprintf("%.1fx", a.median.Seconds()/b.median.Seconds()) }

// warmUps lets each contender fill its caches, and then find them full.
const warmUps = 2

// race times the contenders in turn, so that a busy moment falls on all alike.
func race(ctx context.Context, runs int, contenders ...contender) ([]timing, error) {
	samples := make([][]time.Duration, len(contenders))
	timings := make([]timing, len(contenders))
	for run := -warmUps; run < runs; run++ {
		for i, c := range contenders {
			once, err := c.time(ctx)
			if err != nil {
				return nil, err
			}
			if run >= 0 {
				samples[i], timings[i].peak = append(samples[i], once.median), max(timings[i].peak, once.peak)
			}
		}
	}
	for i := range timings {
		slices.Sort(samples[i])
		timings[i].median = samples[i][runs/2]
	}
	return timings, nil
}

// time goes past package proc, whose care for strays would be timed too.
func (c contender) time(ctx context.Context) (timing, error) {
	if c.before != nil {
		if err := c.before(); err != nil {
			return timing{}, err
		}
	}
	cmd := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	tail := &proc.Tail{Max: 4 << 10}
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.dir, tail, tail
	cmd.Env = slices.Concat(os.Environ(), []string{"PWD=" + c.dir}, c.env)
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return timing{}, fmt.Errorf("%s: %w\n%s", proc.Quote(c.args...), err, tail)
	}
	return timing{time.Since(start), peakMemory(cmd.ProcessState)}, nil
}
