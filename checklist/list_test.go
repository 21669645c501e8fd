package checklist

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func ending(id string, state State, needs ...string) Check {
	return Check{ID: id, Label: "label of " + id, Needs: needs, Run: func(context.Context) Result {
		return Result{State: state, Fix: Fix{ByHand: "Mend it."}}
	}}
}

func doing(id string, run func(context.Context) Result) Check {
	return Check{ID: id, Label: "label of " + id, Run: run}
}

func outcomes(ctx context.Context, t *testing.T, checks ...Check) (outcomes []string) {
	t.Helper()
	list, err := Declare(checks...)
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range list.Run(ctx).Rows {
		outcomes = append(outcomes, strings.TrimSpace(string(row.State)+" "+row.Kind))
	}
	return outcomes
}

func TestDeclareRejects(t *testing.T) {
	for want, checks := range map[string][]Check{
		"at least one":                 nil,
		"check 2 has no id":            {ending("a", Passed), ending(" ", Passed)},
		`"a" is declared twice`:        {ending("a", Passed), ending("a", Passed)},
		"no label":                     {{ID: "a"}},
		"no function":                  {{ID: "a", Label: "a"}},
		`needs "b", which is not decl`: {ending("a", Passed, "b"), ending("b", Passed)},
		`needs "a", which is not decl`: {ending("a", Passed, "a")},
	} {
		if _, err := Declare(checks...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestACheckRunsExactlyWhenItsNeedsAreMet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var checks []Check
		var want []State
		for i := range rapid.IntRange(1, 10).Draw(t, "checks") {
			own := rapid.SampledFrom([]State{Passed, Warned, Failed, Skipped, Errored}).Draw(t, "state")
			check := ending(fmt.Sprint(i), own)
			for j := range i {
				if rapid.IntRange(0, 3).Draw(t, "needs") == 3 {
					check.Needs = append(check.Needs, fmt.Sprint(j))
					if !want[j].OK() {
						own = Skipped
					}
				}
			}
			checks, want = append(checks, check), append(want, own)
		}
		list, err := Declare(checks...)
		if err != nil {
			t.Fatal(err)
		}
		report, ok := list.Run(context.Background()), true
		for i, row := range report.Rows {
			if row.State != want[i] {
				t.Fatalf("row %d is %s, want %s", i, row.State, want[i])
			}
			ok = ok && row.State != Failed && row.State != Errored
		}
		if report.Verdict.OK() != ok || (report.ExitCode == 0) != ok {
			t.Fatalf("verdict %s, exit code %d for %v", report.Verdict, report.ExitCode, want)
		}
	})
}

func TestChecksRunSideBySideAndSurviveEachOther(t *testing.T) {
	meet := make(chan State)
	got := outcomes(t.Context(), t,
		doing("panics", func(context.Context) Result { panic("oops") }),
		doing("exits", func(context.Context) Result { runtime.Goexit(); return Result{State: Passed} }),
		doing("says nothing", func(context.Context) Result { return Result{} }),
		doing("receives", func(context.Context) Result { return Result{State: <-meet} }),
		doing("sends", func(context.Context) Result { meet <- Passed; return Result{State: Passed} }),
	)
	if diff := cmp.Diff([]string{"errored panic", "errored", "errored bad-result", "passed", "passed"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAPassAfterAnInterruptDoesNotCount(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	got := outcomes(ctx, t,
		doing("first", func(context.Context) Result { cancel(); return Result{State: Passed} }),
		ending("second", Passed, "first"),
	)
	if diff := cmp.Diff([]string{"errored interrupted", "errored interrupted"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAFixMustBeUsable(t *testing.T) {
	run := func(command string) Fix { return Fix{Command: command, Why: "it helps"} }
	for fix, want := range map[Fix]string{
		{}:                                                       "no fix",
		{Command: "gofmt -w ."}:                                  "does not say why",
		{Command: "a", Why: "b", ByHand: "c"}:                    "both",
		run("mage  Check:Full"):                                  "just run",
		run("go test ./..."):                                     "source checkout",
		run("cd api && CGO_ENABLED=0 make"):                      "source checkout",
		run("./scripts/mend.sh"):                                 "source checkout",
		run("sh scripts/mend.sh"):                                "source checkout",
		run("mage check:full -force"):                            "",
		run("go install example.com/tool@v1"):                    "",
		run("/usr/bin/git config user.name Ada"):                 "",
		{ByHand: "Read the log."}:                                "",
		{Command: "make", Why: "it helps", SourceCheckout: true}: "",
	} {
		justRun := scope{program: "mage", args: []string{"check:full", "-json"}}.justRun()
		got := Result{State: Failed, Fix: fix}.vetted(justRun)
		if (got.State == Failed) != (want == "") || !strings.Contains(got.Detail, want) {
			t.Errorf("%+v: got %s %q, want %q", fix, got.State, got.Detail, want)
		}
	}
}
