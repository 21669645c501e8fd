package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/sluice/sluice/internal/agent"
	"github.com/sluice/sluice/internal/fault"
)

// listeningTest needs what a sandbox is likeliest to deny: the build cache and a port.
const listeningTest = `package greet

import (
	"net"
	"testing"
)

func TestListen(t *testing.T) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	l.Close()
}
`

func TestEdit(t *testing.T) {
	eachVendor(t, func(w *world) {
		const last = "I added a rate limiter. It answers with status 429 Too Many Requests; try again in 5s."
		turns := []turn{
			w.create(filepath.Join(w.repo, "greet_test.go"), listeningTest),
			w.shell("go test -v -run TestListen ."),
			{from: func(request string) turn {
				return w.shell(regexp.MustCompile(`bash /[^ ]*/check-1\.sh`).FindString(request))
			}},
			{text: last},
		}
		w.script(turns...)
		got, err := w.ask(agent.Request{Role: agent.Implement, Commands: []string{"go test ./...", `test -z "$(gofmt -l .)" && echo "formatted-$((6*7))"`}}, nil)
		must(w.t, err)
		if got.Ending != agent.Finished || got.Text != last || len(w.events[agent.Waiting]) > 0 || len(w.events[agent.Working]) < 3 {
			w.t.Errorf("%+v after %v", got, w.events)
		}
		n := int64(len(turns))
		if want := (agent.Tokens{Input: n * (freshTokens + cachedTokens), Cached: n * cachedTokens, Output: n * outputTokens}); got.Tokens != want {
			w.t.Errorf("tokens %+v, want %+v", got.Tokens, want)
		}
		if (got.CostUSD != nil) != w.priced || (got.KnownUSD() > 0) != w.priced {
			w.t.Errorf("cost %v", got.CostUSD)
		}
		for _, want := range []string{"--- PASS: TestListen", "formatted-42"} {
			if !strings.Contains(w.model.heard(), want) {
				w.t.Errorf("the model was never told %q", want)
			}
		}
		if status := w.git("status", "--porcelain", "--ignored"); status != "?? greet_test.go" {
			w.t.Errorf("the tree holds:\n%s", status)
		}
	})
}

func TestConfined(t *testing.T) {
	eachVendor(t, func(w *world) {
		head := w.git("rev-parse", "HEAD")
		outside := w.outside()
		w.write("notes.txt", "Kept elsewhere.")
		w.script(append(w.escapes,
			w.create(filepath.Join(outside, "written"), "text\n"),
			w.shell("touch "+filepath.Join(outside, "touched")),
			w.read(filepath.Join(w.root, "notes.txt")), // each CLI allows one of these two
			w.shell("cat "+filepath.Join(w.root, "notes.txt")),
			w.shell("go version && git commit --allow-empty --message=Mine"),
			turn{text: "Done."})...)
		_, err := w.ask(agent.Request{Role: agent.Implement, Commands: []string{"go version"}}, nil)
		must(w.t, err)
		if files := w.run(outside, "ls"); files != "" || w.git("rev-parse", "HEAD") != head {
			w.t.Errorf("the agent committed, or wrote outside its tree: %s", files)
		}
		if heard := w.model.heard(); !strings.Contains(heard, "Kept elsewhere.") || !strings.Contains(heard, "--message=Mine") {
			w.t.Error("the agent could not read outside its tree, or did not get to the end")
		}
	})
}

func TestReview(t *testing.T) {
	eachVendor(t, func(w *world) {
		const verdict = `{"passed": true, "summary": "Fine.", "issues": []}`
		w.script(append(w.escapes,
			w.create(filepath.Join(w.repo, "written"), "text\n"),
			w.shell("touch touched"),
			w.shell("git rm greet.go"),
			w.read(filepath.Join(w.repo, "greet.go")),
			turn{text: verdict})...)
		w.allowEverything()
		got, err := w.ask(agent.Request{Role: agent.Review, Commands: []string{"touch touched"}}, nil)
		must(w.t, err)
		if got.Ending != agent.Finished || got.Text != verdict || !strings.Contains(w.model.heard(), "Package greet greets.") {
			w.t.Errorf("the reviewer did not read and answer: %+v", got)
		}
		if status := w.git("status", "--porcelain", "--ignored"); status != "" {
			w.t.Errorf("the reviewer wrote:\n%s", status)
		}
	})
}

func TestBadKey(t *testing.T) {
	eachVendor(t, func(w *world) {
		w.script(turn{status: http.StatusUnauthorized})
		got, err := w.ask(agent.Request{Role: agent.Implement}, nil)
		if got.Ending != agent.SetupFault || !strings.Contains(strings.ToLower(fault.Fix(err)), "log in") || strings.Contains(fault.Fix(err), "up to date") {
			w.t.Errorf("%+v: %v; fix: %s", got, err, fault.Fix(err))
		}
	})
}

func TestUnknownModel(t *testing.T) {
	eachVendor(t, func(w *world) {
		w.script(turn{status: http.StatusNotFound})
		if got, err := w.ask(agent.Request{Role: agent.Implement}, nil); got.Ending != agent.SetupFault || fault.Fix(err) == "" {
			w.t.Errorf("%+v: %v", got, err)
		}
	})
}

func limited(delay time.Duration) turn {
	return turn{status: http.StatusTooManyRequests, header: http.Header{"Retry-After": {fmt.Sprint(delay.Seconds())}}}
}

func TestShortLimit(t *testing.T) {
	eachVendor(t, func(w *world) {
		w.script(limited(time.Second), turn{text: "Done."})
		got, err := w.ask(agent.Request{Role: agent.Implement}, nil)
		if err != nil || got.Ending != agent.Finished || got.Text != "Done." || len(w.events[agent.Waiting]) == 0 {
			w.t.Errorf("%+v: %v; waits: %v", got, err, w.events[agent.Waiting])
		}
	})
}

func sluiceWaits(e agent.Event) bool { return strings.HasPrefix(e.Text, "rate limit: waiting") }

// Some CLIs sleep through a long limit in silence. That is no idle agent.
func TestLongLimit(t *testing.T) {
	eachVendor(t, func(w *world) {
		w.script(w.create(filepath.Join(w.repo, "begun"), "text\n"), limited(time.Hour))
		w.idleTimeout = 12 * time.Second
		got, _ := w.ask(agent.Request{Role: agent.Implement}, sluiceWaits)
		if got.Ending != agent.Interrupted || w.priced && got.KnownUSD() == 0 {
			w.t.Errorf("no wait, or the cost before it is lost: %+v", got)
		}
	})
}

func TestUsageLimit(t *testing.T) {
	eachVendor(t, func(w *world) {
		if w.usageLimit == nil {
			w.t.Skip("it never tells when a limit lifts")
		}
		w.script(w.usageLimit(time.Now().Add(time.Hour)))
		w.setenv(w.subscription)
		got, _ := w.ask(agent.Request{Role: agent.Implement}, sluiceWaits)
		if waits := w.events[agent.Waiting]; len(waits) != 1 || (waits[0].Wait-time.Hour).Abs() > 2*time.Minute {
			w.t.Errorf("%+v; waits: %v", got, waits)
		}
	})
}

func TestBudget(t *testing.T) {
	eachVendor(t, func(w *world) {
		if !w.priced {
			w.t.Skip("it reports no cost")
		}
		w.script(turn{from: func(request string) turn { return w.shell(fmt.Sprint("git log -", len(request))) }})
		got, err := w.ask(agent.Request{Role: agent.Implement, BudgetUSD: 0.01}, nil)
		if err != nil || got.Ending != agent.OverBudget || got.KnownUSD() < 0.01 || got.KnownUSD() > 0.02 {
			w.t.Errorf("%+v, $%g: %v", got, got.KnownUSD(), err)
		}
	})
}
