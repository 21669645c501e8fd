package agent

import (
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/proc"
)

var clis = map[string]func() cli{"claude": claude, "codex": codex, "gemini": gemini, "opencode": opencode}

// recording returns what package e2e saw a real CLI print, and its exit code.
func recording(t *testing.T, name string) (stream string, exitCode int) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	header, stream, _ := strings.Cut(string(data), "\n")
	if _, err := fmt.Sscanf(header, "exit %d", &exitCode); err != nil {
		t.Fatal(err)
	}
	return stream, exitCode
}

// replay feeds a CLI's reader: events to standard output, the rest to standard error.
func replay(c cli, stream string, exitCode int) (out outcome, waits int) {
	s := newTranscript(c, &try{BudgetUSD: 1, stop: func() {}, emit: func(e Event) {
		if e.Kind == Waiting {
			waits++
		}
	}})
	var stderr strings.Builder
	for line := range strings.Lines(stream) {
		to := io.Writer(s.stdout)
		if !strings.HasPrefix(line, "{") {
			to = io.MultiWriter(s.stderr, &stderr)
		}
		_, _ = io.WriteString(to, line)
	}
	return s.outcome(exitCode, stderr.String()), waits
}

func TestReplayOfAnEdit(t *testing.T) {
	for name, cost := range map[string]float64{"claude": 0.01524, "codex": 0, "gemini": 0, "opencode": 0.015} {
		stream, exitCode := recording(t, name+"-Edit")
		out, waits := replay(clis[name](), stream, exitCode)
		same(t, name+" text", out.text, "I added a rate limiter. It answers with status 429 Too Many Requests; try again in 5s.")
		same(t, name+" tokens", out.usage.Tokens, Tokens{Input: 4800, Cached: 800, Output: 200})
		if out.ending != "" || waits > 0 || math.Abs(out.usage.KnownUSD()-cost) > 1e-9 || (out.usage.CostUSD == nil) != (cost == 0) {
			t.Errorf("%s: %+v at $%g after %d waits", name, out, out.usage.KnownUSD(), waits)
		}
		// Talk of limits decides nothing, even if the agent then crashes or hangs.
		for _, exitCode := range []int{1, -1} {
			out, _ := replay(clis[name](), stream+"Error: status 429, rate limit, connection error\n", exitCode)
			same(t, name+" ending", out.ending, "")
		}
	}
}

func TestReplayOfRefusals(t *testing.T) {
	for name, c := range clis {
		for kind, want := range map[string]Ending{"BadKey": SetupFault, "UnknownModel": SetupFault, "LongLimit": RateLimited, "ShortLimit": ""} {
			stream, exitCode := recording(t, name+"-"+kind)
			out, waits := replay(c(), stream, exitCode)
			if out.ending != want || (out.fix == c().login) != (kind == "BadKey") || kind == "ShortLimit" && waits != 1 {
				t.Errorf("%s-%s: %+v after %d waits", name, kind, out, waits)
			}
		}
	}
	for name, want := range map[string]Ending{
		"claude-UsageLimit": RateLimited, "codex-UsageLimit": RateLimited, "gemini-UsageLimit": RateLimited, "claude-Budget": OverBudget,
	} {
		stream, exitCode := recording(t, name)
		program, _, _ := strings.Cut(name, "-")
		out, _ := replay(clis[program](), stream, exitCode)
		same(t, name, out.ending, want)
	}
}

func TestReplaySurvivesDamage(t *testing.T) {
	for name, c := range clis {
		stream, _ := recording(t, name+"-Edit")
		want, _ := replay(c(), stream, 0)
		noise := "{\"type\":7}\n{\"type\":\"new\",\"message\":[]}\n{broken\n{\"type\":\"" + strings.Repeat("x", proc.MaxLine) + "\"}\n"
		got, _ := replay(c(), noise+strings.TrimSuffix(stream, "\n"), 0)
		same(t, name+" text", got.text, want.text)
		same(t, name+" usage", got.usage, want.usage)
	}
}

func TestRefusals(t *testing.T) {
	for _, test := range []struct {
		message string
		ending  Ending
		after   time.Duration
	}{
		{"unexpected status 503 Service Unavailable", RateLimited, 0},
		{"Rate limit reached for tokens per min. Please try again in 1m2.5s.", RateLimited, 62500 * time.Millisecond},
		{"Quota exceeded. Check your plan and billing details.", SetupFault, 0},
		{"Your refresh token has expired. Please log out and sign in again.", SetupFault, 0},
		{"stream disconnected: error sending request for url", SetupFault, 0},
		{"unexpected status 400 Bad Request: the input exceeds the context window", "", 0},
	} {
		stream := `{"type":"item.completed","item":{"type":"agent_message","text":"Begun."}}` + "\n" +
			fmt.Sprintf(`{"type":"turn.failed","error":{"message":%q}}`, test.message)
		if out, _ := replay(codex(), stream, 1); out.ending != test.ending || out.retryAfter != test.after {
			t.Errorf("%s: %+v", test.message, out)
		}
	}
	now := time.Date(2027, time.January, 2, 15, 0, 0, 0, time.FixedZone("east", 3600))
	same(t, "today", codexRefusal("You've hit your usage limit. Try again at 4:05 PM.", now).retryAfter, 66*time.Minute)
	same(t, "tomorrow", codexRefusal("You've hit your usage limit. Try again at Jan 3rd, 2027 2:59 PM.", now).retryAfter, 24*time.Hour)
}

// standIn makes a shell script the only agent of that name that can be found.
func standIn(t *testing.T, name, script string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\nPATH="+proc.Quote(os.Getenv("PATH"))+"\n"+script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
}

func TestTimeSpentLimitedIsNotWork(t *testing.T) {
	standIn(t, "codex", `if grep -q 'continue from them'; then
		echo '{"type":"item.completed","item":{"type":"agent_message","text":"Done."}}'
	else
		echo '{"type":"error","message":"Reconnecting... 1/5 (last status: 429 Too Many Requests)"}'; sleep 60
	fi`)
	got := runTrial(t, config.Agent{Use: "codex", Timeout: 3 * time.Second}, Request{Role: Implement})
	same(t, "result", got.Result, Result{Text: "Done.", Ending: Finished})
}

func TestOpencodeIsStoppedAtTheBudget(t *testing.T) {
	stream, _ := recording(t, "opencode-Budget")
	standIn(t, "opencode", "cat <<'END'\n"+stream+"END\nsleep 60")
	got := runTrial(t, config.Agent{Use: "opencode"}, Request{Role: Implement, BudgetUSD: 0.01})
	if got.err != nil || got.Ending != OverBudget || got.KnownUSD() < 0.01 {
		t.Errorf("%+v", got)
	}
}

func TestCLIThatCannotStart(t *testing.T) {
	standIn(t, "claude", "echo \"error: unknown option '--tools'\nUsage: claude\" >&2; exit 1")
	for use, want := range map[string]string{"claude": "unknown option", "gemini": "not on PATH"} {
		got := runTrial(t, config.Agent{Use: use}, Request{Role: Review})
		if got.Ending != SetupFault || !strings.Contains(got.Detail, want) || fault.Fix(got.err) == "" {
			t.Errorf("%s: %+v", use, got)
		}
	}
}

func TestShellGrant(t *testing.T) {
	scratch := t.TempDir()
	base, _ := grantShell(nil, scratch)
	const tricky = `sh -c 'make lint' && sudo rm -rf "$out" | xargs rm; pytest -k 'a or b'; echo "a,b)*"`
	got, err := grantShell([]string{"go test -race ./...", "go test -run TestGreet .", "gofmt -l .", "sh check.sh", tricky}, scratch)
	if err != nil {
		t.Fatal(err)
	}
	added := map[string]bool{}
	for _, prefix := range got.prefixes {
		added[prefix] = true
	}
	for _, prefix := range base.prefixes {
		delete(added, prefix)
	}
	file := filepath.Join(scratch, "check-1.sh")
	same(t, "prefixes", added, map[string]bool{"go test": true, "gofmt -l .": true, "sh check.sh": true, "make lint": true, "bash " + file: true})
	text, _ := os.ReadFile(file)
	same(t, "script", string(text), "set -e -o pipefail\n"+tricky+"\n")
}
