package agent

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/fault"
)

// A trial is a request that has run, with its waits noted and not slept.
type trial struct {
	Result
	err    error
	waits  []time.Duration
	events map[EventKind][]Event
}

func runTrial(t *testing.T, cfg config.Agent, req Request) trial {
	t.Helper()
	a, err := New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	got := trial{events: map[EventKind][]Event{}}
	a.sleep = func(_ context.Context, d time.Duration) error {
		got.waits = append(got.waits, d)
		return nil
	}
	if req.Dir == "" {
		req.Dir = t.TempDir()
	}
	req.Progress = func(e Event) { got.events[e.Kind] = append(got.events[e.Kind], e) }
	got.Result, got.err = a.Run(t.Context(), req)
	return got
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestNoAgentIsAUsageError(t *testing.T) {
	for _, cfg := range []config.Agent{{}, {Use: "nobody"}} {
		if _, err := New(cfg); fault.Code(err) != fault.ExitUsage || !strings.Contains(fault.Fix(err), "[agent]") {
			t.Errorf("New(%v) = %v with the fix %q", cfg, err, fault.Fix(err))
		}
	}
}

func TestCommandGetsItsRequest(t *testing.T) {
	cfg := config.Agent{
		Command: `echo "$SLUICE_ROLE|$SLUICE_STORY|$SLUICE_ATTEMPT|$SLUICE_MODEL|$SLUICE_BUDGET_USD|$(cat)|$(ls)"; echo aside >&2`,
		Models:  []string{"small", "large"},
	}
	dir, log := t.TempDir(), filepath.Join(t.TempDir(), "logs", "agent.log")
	if err := os.Mkdir(filepath.Join(dir, "here"), 0o777); err != nil {
		t.Fatal(err)
	}
	got := runTrial(t, cfg, Request{Role: Review, Story: "$(id) 1", Attempt: 3, Dir: dir, Prompt: "do it", BudgetUSD: 1.5, Log: log})
	same(t, "result", got.Result, Result{Text: "review|$(id) 1|3|large|1.5000|do it|here\n", Model: "large", Ending: Finished})
	if logged, _ := os.ReadFile(log); !strings.Contains(string(logged), got.Text) || !strings.Contains(string(logged), "aside") {
		t.Errorf("the log lacks a stream: %q", logged)
	}
}

func TestCommandEndings(t *testing.T) {
	const moment = 50 * time.Millisecond
	for _, test := range []struct {
		cfg    config.Agent
		ending Ending
		detail string
	}{
		{config.Agent{Command: "echo 'I built a rate limiter: 429 Too Many Requests'"}, Finished, ""},
		{config.Agent{Command: "echo 'rate limit exceeded, 429' >&2; exit 1"}, Failed, "exited with code 1: rate limit exceeded"},
		{config.Agent{Command: "sleep 60", Timeout: moment}, TimedOut, "timeout of 50ms"},
		{config.Agent{Command: "sleep 60", IdleTimeout: moment}, Idle, "50ms of silence"},
		{config.Agent{Command: "echo 'login expired' >&2; exit 77"}, SetupFault, "login expired"},
		{config.Agent{Command: "./absent"}, SetupFault, "./absent"},
		{config.Agent{Command: "touch plain; ./plain"}, SetupFault, "./plain"},
	} {
		got := runTrial(t, test.cfg, Request{})
		if got.Ending != test.ending || !strings.Contains(got.Detail, test.detail) || len(got.waits) > 0 {
			t.Errorf("%s: %+v", test.cfg.Command, got)
		}
		if stops := fault.Code(got.err) == fault.ExitBroke && fault.Fix(got.err) != ""; stops != (test.ending == SetupFault) {
			t.Errorf("%s: error %v, fix %q", test.cfg.Command, got.err, fault.Fix(got.err))
		}
	}
}

func TestCommandReportsItsCost(t *testing.T) {
	for _, test := range []struct {
		report   string
		usage    Usage
		warnings int
	}{
		{`{"costUsd": 0.25, "inputTokens": 9, "cachedTokens": 4, "outputTokens": 2}`, Usage{Tokens{9, 4, 2}, new(0.25)}, 0},
		{`{"costUsd": 0}`, Usage{CostUSD: new(0.0)}, 0},
		{`{"inputTokens": 9}`, Usage{Tokens: Tokens{Input: 9}}, 0},
		{`{"costUsd": -1}`, Usage{}, 1},
		{`{"cost": 1}`, Usage{}, 1},
		{`{"costUsd": 1} {"costUsd": 2}`, Usage{}, 1},
		{`$1`, Usage{}, 1},
	} {
		got := runTrial(t, config.Agent{Command: `cat >"$SLUICE_REPORT"`}, Request{Prompt: test.report})
		same(t, test.report, got.Usage, test.usage)
		same(t, test.report+" warnings", len(got.events[Warning]), test.warnings)
	}
}

func TestRateLimitsAreWaitedOut(t *testing.T) {
	const script = `echo "$SLUICE_BUDGET_USD" >>tries
		case $(($(wc -l <tries))) in
		1|2) echo '{"costUsd": 0.5}' >"$SLUICE_REPORT"; exit 75 ;;
		3) echo '{"retryAfterSeconds": 90}' >"$SLUICE_REPORT"; exit 75 ;;
		*) echo '{"costUsd": 1}' >"$SLUICE_REPORT"; cat - tries ;;
		esac`
	got := runTrial(t, config.Agent{Command: script}, Request{Prompt: "left:\n", BudgetUSD: 5})
	same(t, "result", got.Result, Result{Text: "left:\n5.0000\n4.5000\n4.0000\n4.0000\n", CostUSD: new(2.0), Ending: Finished})
	same(t, "waits", got.waits, []time.Duration{time.Second, 2 * time.Second, 90 * time.Second})
	same(t, "last notice", got.events[Waiting][2], Event{Waiting, "rate limit: waiting 1m30s", 90 * time.Second, Usage{CostUSD: new(1.0)}})

	got = runTrial(t, config.Agent{Command: script}, Request{BudgetUSD: 1})
	same(t, "ending once the money is gone", got.Ending, OverBudget)
	same(t, "cost", got.CostUSD, new(1.0))
}

func TestWaitingIsBounded(t *testing.T) {
	got := runTrial(t, config.Agent{Command: "exit 75"}, Request{})
	var waited time.Duration
	for _, wait := range got.waits {
		waited += wait
	}
	if got.Ending != RateLimited || fault.Fix(got.err) == "" || waited > MaxWait || waited < MaxWait-longestStep {
		t.Errorf("ended %s after %s: %v", got.Ending, waited, got.err)
	}

	got = runTrial(t, config.Agent{Command: `echo '{"retryAfterSeconds": 1e300}' >"$SLUICE_REPORT"; exit 75`}, Request{})
	if got.Ending != RateLimited || got.err == nil || len(got.waits) > 0 {
		t.Errorf("a delay past the bound: %+v", got)
	}
}

func TestInterruptEndsAWait(t *testing.T) {
	a, _ := New(config.Agent{Command: `echo '{"retryAfterSeconds": 3600, "costUsd": 1}' >"$SLUICE_REPORT"; exit 75`})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	got, err := a.Run(ctx, Request{Dir: t.TempDir(), Progress: func(e Event) {
		if e.Kind == Waiting {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) || got.Ending != Interrupted || got.KnownUSD() != 1 {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestOutputIsBounded(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	got := runTrial(t, config.Agent{Command: "head -c 70000000 /dev/zero; printf end"}, Request{Log: log})
	if len(got.Text) != maxText || !strings.HasSuffix(got.Text, "end") {
		t.Errorf("kept %d bytes of text", len(got.Text))
	}
	if info, err := os.Stat(log); err != nil || info.Size() > maxLog+100 {
		t.Errorf("log: %v, %v", info, err)
	}
}

func TestFindRunsNothing(t *testing.T) {
	dir := t.TempDir()
	for name, mode := range map[string]os.FileMode{"agent": 0o755, "plain": 0o644} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\ntouch "+dir+"/ran\n"), mode); err != nil {
			t.Fatal(err)
		}
	}
	for script, found := range map[string]bool{
		"./agent --flag":             true,
		"sh plain":                   true,
		"KEY=1 ./agent | ./later":    true,
		"$HOME/agent":                true,
		"PATH=.:$PATH agent":         true,
		"echo done":                  true,
		"./plain":                    false,
		"sh absent":                  false,
		"sluice-no-such-program run": false,
		"./agent 'unclosed":          false,
	} {
		a, _ := New(config.Agent{Command: script})
		if err := a.Find(dir); (err == nil) != found || err != nil && fault.Fix(err) == "" {
			t.Errorf("%s: %v", script, err)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
		t.Error("the agent ran")
	}
}
