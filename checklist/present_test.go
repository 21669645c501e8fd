package checklist

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sluice/sluice/internal/fault"
)

var update = flag.Bool("update", false, "rewrite the golden files")

type extended struct {
	Report
	Digest string `json:"digest"`
}

func (e *extended) WriteText(w io.Writer, _ bool) { fmt.Fprintf(w, "digest \x1b[2J%s", e.Digest) }

func everyState() *extended {
	doc := &extended{Digest: "c0ffee", Report: NewReport(
		Row{ID: "gofmt", Label: "files are formatted", State: Passed, DurationMS: 12},
		Row{ID: "tools", Label: "tools", State: Warned, Detail: "protoc is old", Fix: Fix{ByHand: "Install protoc 3.\nThen run again."}},
		Row{
			ID: "lint", Label: "no findings", DurationMS: 1234,
			State: Failed, Detail: "a.go:3: \x1b[31m<unused>\x1b[0m\r\n\nb.go:9: shadowed\n",
			Fix: Fix{Command: "lint --fix", Why: "it mends most findings"},
		},
		Row{ID: "e2e", Label: "e2e", Result: unmet("lint", Failed)},
		Row{ID: "docs", Label: "docs", State: Skipped, Kind: "unchanged", Detail: "nothing changed"},
		Row{ID: "pack", Label: "pack", Result: unmet("lint", Failed)},
		Row{ID: "db", Label: "the database answers", State: Errored, Detail: "psql: not found"},
	)}
	doc.Next = []string{"mage check:recheck"}
	return doc
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func TestLayout(t *testing.T) {
	for name, out := range map[string]Output{"plain.txt": {}, "verbose.txt": {Verbose: true}, "report.json": {JSON: true}} {
		var stdout strings.Builder
		out.Stdout = &stdout
		if err := out.print(everyState(), nil); err != nil {
			t.Fatal(err)
		}
		golden(t, name, stdout.String())
	}
	for name, colour := range map[string]bool{"terminal.txt": true, "terminal-no-color.txt": false} {
		var buf bytes.Buffer
		text{buf: &buf, marks: true, colour: colour}.report(everyState())
		golden(t, name, strings.ReplaceAll(buf.String(), "\x1b", "␛"))
	}
}

func exitStatus(err error) int {
	if err == nil {
		return 0
	}
	return err.(interface{ ExitStatus() int }).ExitStatus() // as Mage does, with no unwrapping
}

func TestEveryEndingIsOneDocumentAndOneExitCode(t *testing.T) {
	type target func(interrupt func()) (*Report, error)
	report := func(state State) *Report {
		r := NewReport(Row{ID: "a", Label: "a", State: state, Fix: Fix{ByHand: "Mend it."}})
		return &r
	}
	returning := func(r *Report, err error) target { return func(func()) (*Report, error) { return r, err } }
	usage := fmt.Errorf("loading: %w", fault.Usage("bad key").WithFix("Correct it."))
	for _, test := range []struct {
		target     target
		code, soft int
		text       string
	}{
		{returning(report(Passed), nil), 0, 0, "PASS 1 check passed\n"},
		{returning(report(Skipped), nil), 0, 0, "PASS nothing to check\n"},
		{returning(report(Warned), nil), 0, 0, "WARN 1 of 1 check warned: a\n"},
		{returning(report(Failed), nil), 3, 0, "FAIL 1 of 1 check failed: a\n"},
		{returning(report(Errored), nil), 1, 1, "ERROR 1 of 1 check errored: a\n"},
		{returning(&Report{Verdict: Failed, Summary: "stale"}, nil), 3, 0, "FAIL stale\n"},
		{returning(&Report{}, nil), 1, 1, "ERROR the target gave no verdict\n"},
		{returning(nil, nil), 1, 1, "ERROR the target returned no report\n"},
		{returning(nil, usage), 2, 2, "ERROR loading: bad key\n    fix: Correct it.\n"},
		{func(func()) (*Report, error) { return report(Passed), errors.New("disk\nfull") }, 1, 1, "ERROR disk\n    full\n"},
		{func(func()) (*Report, error) { panic("oops") }, 1, 1, "ERROR panic: oops\n"},
		{func(interrupt func()) (*Report, error) { interrupt(); return report(Passed), nil }, 1, 1, "ERROR interrupted\n"},
		{func(interrupt func()) (*Report, error) { interrupt(); return report(Failed), nil }, 1, 1, "ERROR interrupted\n"},
	} {
		present := func(out Output) (int, string, string) {
			var stdout, stderr strings.Builder
			out.Stdout, out.Stderr = &stdout, &stderr
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			err := Present(ctx, out, func(context.Context) (*Report, error) { return test.target(cancel) })
			return exitStatus(err), stdout.String(), stderr.String()
		}
		if code, stdout, stderr := present(Output{}); code != test.code || !strings.HasPrefix(stdout+stderr, test.text) {
			t.Errorf("got exit code %d and %q, want %d and %q", code, stdout+stderr, test.code, test.text)
		}
		code, stdout, stderr := present(Output{JSON: true, Soft: true})
		var decoded Report
		if err := json.Unmarshal([]byte(stdout), &decoded); err != nil || !IsReport([]byte(stdout)) || stderr != "" {
			t.Errorf("%q: not one report: %v\n%s%s", test.text, err, stdout, stderr)
		}
		if code != test.soft || decoded.ExitCode != test.soft {
			t.Errorf("%q: soft exit code is %d and the report says %d, want %d", test.text, code, decoded.ExitCode, test.soft)
		}
	}
}

func TestIsReport(t *testing.T) {
	data, err := json.Marshal(everyState())
	if err != nil || !IsReport(data) {
		t.Fatalf("%s is not a report (%v)", data, err)
	}
	for old, wrong := range map[string]string{
		"checks/1": "checks/2", `"verdict":"errored"`: `"verdict":"skipped"`, `"exitCode"`: `"code"`,
		`"state":"passed"`: `"state":"fine"`, `"durationMs":0`: `"durationMs":"0"`, `"c0ffee"}`: `"c0ffee"} {}`,
	} {
		if IsReport(bytes.Replace(data, []byte(old), []byte(wrong), 1)) {
			t.Errorf("a value with %s was taken for a report", wrong)
		}
	}
}

func TestUsersTextIsNoCommandToGitHubActions(t *testing.T) {
	t.Setenv("GITHUB_ACTIONS", "true")
	const detail = "::error::a\n\t::add-mask::b\nc ##[group]d std::vector"
	for _, asJSON := range []bool{false, true} {
		var stdout, stderr strings.Builder
		_ = Present(t.Context(), Output{JSON: asJSON, Stdout: &stdout, Stderr: &stderr}, func(ctx context.Context) (*Report, error) {
			Progress(ctx, "%s", detail)
			report := NewReport(Row{ID: "a", Label: "a", State: Errored, Detail: detail})
			return &report, nil
		})
		for line := range strings.Lines(stdout.String() + stderr.String()) {
			if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
				t.Errorf("the runner would obey %q", line)
			}
		}
		var decoded Report
		if asJSON && (json.Unmarshal([]byte(stdout.String()), &decoded) != nil || decoded.Rows[0].Detail != detail) {
			t.Errorf("the detail changed in %s", &stdout)
		}
	}
}
