package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/proc"
)

// Run gives the agent a request, and returns when it and all that it started
// have ended. It waits out rate limits, for [MaxWait] at most; the waits do not
// count against the agent's timeout.
//
// With a nil error, the tree is to be judged, however the agent ended. An error
// means that going on is pointless: it carries its fix, and should cost no
// attempt. Either way the result holds all that was spent.
func (a *Agent) Run(ctx context.Context, req Request) (Result, error) {
	log, err := openLog(req.Log)
	if err != nil {
		return Result{Ending: SetupFault, Detail: err.Error()}, err
	}
	defer log.close()
	r := &run{agent: a, req: req, log: log, result: Result{Model: a.Model(req.Attempt)}}
	if err = r.untilNotLimited(ctx); err != nil {
		r.result.Detail = err.Error()
	}
	if r.result.Detail != "" {
		log.note(r.result.Detail)
	}
	return r.result, err
}

// A run is a request in progress.
type run struct {
	agent  *Agent
	req    Request
	log    *logFile
	result Result
	worked time.Duration // over all tries
}

func (r *run) untilNotLimited(ctx context.Context) error {
	var limit backoff
	for {
		out, err := r.try(ctx)
		if err != nil || r.result.Ending != RateLimited {
			return err
		}
		if r.req.BudgetUSD > 0 && r.result.KnownUSD() >= r.req.BudgetUSD {
			r.result.Ending, r.result.Detail = OverBudget, "the agent used up the budget"
			return nil
		}
		limit.waited += out.waited
		wait, ok := limit.next(out.retryAfter)
		if !ok {
			return fault.Broke("%s", explained("the agent's rate limit will not lift within "+span(MaxWait), out.detail)).
				WithFix("Run the same command again once the limit has lifted; no attempt was charged.")
		}
		r.emit(Event{Kind: Waiting, Wait: wait, Text: "rate limit: waiting " + span(wait)})
		if err := r.agent.sleep(ctx, wait); err != nil {
			r.result.Ending = Interrupted
			return err
		}
	}
}

// try runs the agent's program once, and adds what came of it to the result.
func (r *run) try(ctx context.Context) (outcome, error) {
	r.result.Ending, r.result.ExitCode, r.result.Detail = SetupFault, 0, ""
	scratch, err := os.MkdirTemp("", "sluice-agent-")
	if err != nil {
		return outcome{}, fmt.Errorf("preparing the agent: %w", err)
	}
	defer os.RemoveAll(scratch)
	tryCtx, stop := context.WithCancel(ctx)
	defer stop()
	t := &try{Request: r.req, model: r.agent.Model(r.req.Attempt), scratch: scratch, again: r.worked > 0, emit: r.emit, stop: stop}
	if t.BudgetUSD > 0 {
		t.BudgetUSD -= r.result.KnownUSD()
	}
	l, err := r.agent.driver.prepare(ctx, t)
	if err != nil {
		return outcome{}, fmt.Errorf("preparing the agent: %w", err)
	}

	stdout, stderr := l.output.streams()
	lastWords := &proc.Tail{Max: 16 << 10}
	started := time.Now()
	runErr := proc.Run(tryCtx, proc.Cmd{
		Args:        l.args,
		Dir:         t.Dir,
		Env:         append(proc.Environ(), l.env...),
		Stdin:       strings.NewReader(l.prompt),
		Stdout:      io.MultiWriter(r.log, stdout),
		Stderr:      io.MultiWriter(r.log, stderr, lastWords),
		Timeout:     r.timeLeft(),
		IdleTimeout: r.agent.idleTimeout,
	})
	out := l.output.outcome(proc.ExitCode(runErr), lastWords.String())
	r.worked += time.Since(started) - out.waited
	r.result.ExitCode = max(proc.ExitCode(runErr), 0)
	r.result.Text = strings.ToValidUTF8(out.text, "\uFFFD")
	r.result.Model = cmp.Or(out.model, r.result.Model)
	if out.usage != (Usage{}) {
		r.result.Usage = r.result.Add(out.usage)
		r.emit(Event{Kind: Spent})
	}
	return out, r.end(ctx, runErr, out)
}

// end settles how a try ended, from the process's fate and the driver's reading.
func (r *run) end(ctx context.Context, runErr error, out outcome) error {
	res := &r.result
	switch {
	case runErr != nil && ctx.Err() != nil:
		res.Ending = Interrupted
		return runErr
	case out.ending == SetupFault:
		return fault.Broke("%s", explained("the agent is not set up to work", out.detail)).WithFix("%s", out.fix)
	case out.ending != "":
		res.Ending, res.Detail = out.ending, out.detail
	case runErr == nil:
		res.Ending = Finished
	case errors.Is(runErr, proc.ErrTimeout):
		res.Ending, res.Detail = TimedOut, "the agent was stopped after its timeout of "+span(r.agent.timeout)
	case errors.Is(runErr, proc.ErrIdle):
		res.Ending, res.Detail = Idle, "the agent was stopped after "+span(r.agent.idleTimeout)+" of silence"
	case res.ExitCode != 0:
		res.Ending, res.Detail = Failed, explained(fmt.Sprintf("the agent exited with code %d", res.ExitCode), out.detail)
	default:
		return cmp.Or(r.agent.Find(r.req.Dir), fmt.Errorf("starting the agent: %w", runErr))
	}
	return nil
}

// timeLeft is the timeout of the next try, where 0 means none.
func (r *run) timeLeft() time.Duration {
	if r.agent.timeout == 0 {
		return 0
	}
	return max(r.agent.timeout-r.worked, time.Nanosecond)
}

// emit passes on an event whose usage is that of the current try alone.
func (r *run) emit(e Event) {
	e.Text = oneLine(e.Text)
	e.Usage = r.result.Add(e.Usage)
	if e.Kind == Waiting || e.Kind == Warning {
		r.log.note(e.Text)
	}
	if r.req.Progress != nil {
		r.req.Progress(e)
	}
}
