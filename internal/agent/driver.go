package agent

import (
	"context"
	"io"
	"time"
)

// A driver knows one kind of agent: how to start it and how to read it.
type driver interface {
	// find reports a program that is missing, with the fix.
	find(dir string) error
	prepare(ctx context.Context, t *try) (launch, error)
}

// A try is one run of the agent's program. A request takes several where it
// meets a rate limit.
type try struct {
	Request        // BudgetUSD is what earlier tries left
	model   string // "" for the agent's default
	scratch string // a private folder, removed afterwards
	again   bool   // an earlier try was cut short, and its edits are in the tree
	emit    func(Event)
	stop    func() // ends the agent early; the outcome must then have an ending
}

// A launch is a try made ready to run.
type launch struct {
	args   []string
	env    []string // on top of Sluice's own
	prompt string
	output output
}

// An output takes the agent's streams and makes sense of them.
type output interface {
	streams() (stdout, stderr io.Writer)
	// outcome is called once, after the agent has ended in whatever way. The
	// code is -1 where it did not exit by itself.
	outcome(exitCode int, stderr string) outcome
}

// An outcome is what a driver understood of a try.
type outcome struct {
	text, model string
	usage       Usage
	// ending is "" unless the driver knows better than the exit code does:
	// SetupFault, RateLimited or OverBudget.
	ending      Ending
	detail, fix string
	retryAfter  time.Duration // 0 where no delay was given
	waited      time.Duration // the end of the try, spent on a limit that never lifted
}
