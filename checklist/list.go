package checklist

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// Check is one thing to find out.
type Check struct {
	ID    string
	Label string   // what is checked, for people
	Needs []string // ids of earlier checks that must pass or warn first
	Run   func(context.Context) Result
}

// List is a valid list of checks. It may be run any number of times.
type List struct {
	checks []Check
	index  map[string]int
}

// Declare makes a list. It rejects an empty one, an empty or repeated id, an
// empty label, a missing function, and a need that names no earlier check.
func Declare(checks ...Check) (*List, error) {
	if len(checks) == 0 {
		return nil, errors.New("a checklist needs at least one check")
	}
	list := &List{checks: slices.Clone(checks), index: make(map[string]int, len(checks))}
	for i, check := range checks {
		_, repeated := list.index[check.ID]
		switch {
		case strings.TrimSpace(check.ID) == "":
			return nil, fmt.Errorf("check %d has no id", i+1)
		case repeated:
			return nil, fmt.Errorf("check %q is declared twice", check.ID)
		case strings.TrimSpace(check.Label) == "":
			return nil, fmt.Errorf("check %q has no label", check.ID)
		case check.Run == nil:
			return nil, fmt.Errorf("check %q has no function to run", check.ID)
		}
		for _, need := range check.Needs {
			if _, ok := list.index[need]; !ok {
				return nil, fmt.Errorf("check %q needs %q, which is not declared before it", check.ID, need)
			}
		}
		list.checks[i].Needs = slices.Clone(check.Needs)
		list.index[check.ID] = i
	}
	return list, nil
}

// Run runs each check as soon as its needs are met, and returns the rows in
// the order of declaration. One failure cancels nothing. A check that has not
// ended when ctx does is errored, whatever it goes on to return.
func (l *List) Run(ctx context.Context) Report {
	began := time.Now()
	running := watch(ctx)
	defer running.stop()

	rows := make([]Row, len(l.checks))
	done := make([]chan struct{}, len(l.checks))
	var group errgroup.Group
	for i, check := range l.checks {
		done[i] = make(chan struct{})
		// A check that calls runtime.Goexit leaves this result in place.
		rows[i] = Row{ID: check.ID, Label: check.Label, State: Errored, Detail: "ended without a result"}
		group.Go(func() error {
			defer close(done[i])
			for _, need := range check.Needs {
				at := l.index[need]
				<-done[at]
				if state := rows[at].State; !state.OK() && ctx.Err() == nil {
					rows[i].Result = unmet(need, state)
					return nil
				}
			}
			defer running.add(check.ID)()
			start := time.Now()
			rows[i].Result = check.result(ctx)
			rows[i].DurationMS = time.Since(start).Milliseconds()
			return nil
		})
	}
	_ = group.Wait() // a check reports through its row, never through the group

	report := NewReport(rows...)
	report.DurationMS = time.Since(began).Milliseconds()
	return report
}

func (c Check) result(ctx context.Context) (result Result) {
	defer func() {
		if cause := recover(); cause != nil {
			result = Result{State: Errored, Kind: KindPanic, Detail: fmt.Sprintf("panic: %v\n%s", cause, debug.Stack())}
		}
	}()
	if ctx.Err() == nil {
		result = c.Run(ctx)
	}
	if ctx.Err() != nil {
		return Result{State: Errored, Kind: KindInterrupted, Detail: "interrupted before it ended"}
	}
	return result.vetted(scopeOf(ctx).justRun())
}

func unmet(need string, state State) Result {
	ending := string(state)
	if state == Skipped {
		ending = "was not run"
	}
	return Result{State: Skipped, Kind: KindUnmetNeed, Detail: "needs " + need + ", which " + ending}
}
