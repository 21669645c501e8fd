package reach_test

import (
	"os"
	"strings"
	"testing"

	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/internal/reach"
)

const arithmetic = `
-- m.go --
package m

func Add(a, b int) int { return a + b }

func Neg(a int) int { return -a }
-- m_test.go --
package m

import "testing"

func TestAdd(t *testing.T) {
	if Add(1, 2) != 3 {
		t.Error("wrong sum")
	}
}

func TestNeg(t *testing.T) {
	if Neg(1) != -1 {
		t.Error("wrong sign")
	}
}
`

func wantRan(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("ran %q, want %q", got, want)
	}
}

func wantFailure(t *testing.T, p *project, test, output string) {
	t.Helper()
	outcome, log, err := p.run()
	if proc.ExitCode(err) <= 0 || outcome.Failed.Test != test || !strings.Contains(log, output) || strings.Contains(log, "sluice-") {
		t.Fatalf("got %+v and %v, want %q to fail with %q\n%s", outcome.Failed, err, test, output, log)
	}
}

func TestFailuresNameTheUsersLines(t *testing.T) {
	t.Parallel()
	p := newProject(t, arithmetic)
	wantRan(t, p.pass(), "TestAdd TestNeg")
	p.commit()

	p.replace("m.go", "a + b", "a - b")
	wantFailure(t, p, "TestAdd", "m_test.go:7: wrong sum")
	p.replace("m.go", "a - b", "a / (b - 2)")
	wantFailure(t, p, "TestAdd", p.path("m.go")+":3")
	p.replace("m.go", "a / (b - 2)", "a + c")
	wantFailure(t, p, "", "m.go:3:37: undefined: c")

	p.replace("m.go", "a + c", "b + a")
	wantRan(t, p.pass(), "TestAdd")
	wantRan(t, p.pass(), "")
	p.replace("m.go", "b + a", "a + b")
	p.replace("m.go", "-a", "0 - a")
	wantRan(t, p.pass(), "TestNeg") // TestAdd has passed on this text before
}

func TestATestThatNeedsAnotherKeepsItsCompany(t *testing.T) {
	t.Parallel()
	p := newProject(t, arithmetic+`
var sum int

func TestSet(t *testing.T) { sum = 3 }

func TestUse(t *testing.T) {
	if Add(sum, 0) != 3 {
		t.Fail()
	}
}

func TestLast(t *testing.T) {}
`)
	wantRan(t, p.pass(), "TestAdd TestNeg TestSet TestUse TestLast")
	p.replace("m.go", "a + b", "b + a")
	wantRan(t, p.pass(), "TestAdd TestNeg TestSet TestUse")
	p.replace("m_test.go", "sum = 3", "sum = 4")
	wantFailure(t, p, "TestUse", "--- FAIL: TestUse")
}

func TestAFailureThatOnlyProbesCauseIsNone(t *testing.T) {
	t.Parallel()
	p := newProject(t, arithmetic+`
-- probe_test.go --
package m

import (
	"os"
	"testing"
)

func TestUnprobed(t *testing.T) {
	if os.Getenv("SLUICE_REACH") != "" {
		t.Fail()
	}
}
`)
	p.module.Env = append(p.module.Env, "SLUICE_REACH=") // as if this test ran under no Sluice
	wantRan(t, p.pass(), "TestAdd TestNeg TestUnprobed")
	wantRan(t, p.pass(), "")
	p.replace("m.go", "-a", "a")
	wantFailure(t, p, "TestNeg", "wrong sign")
}

func TestCountedAllocationsKeepInliningAndSelection(t *testing.T) {
	t.Parallel()
	p := newProject(t, arithmetic+`
func box(n int) *int { return &n }

func TestBoxStaysOnTheStack(t *testing.T) {
	if testing.AllocsPerRun(5, func() { *box(1) = 2 }) > 0 {
		t.Fail()
	}
}
`)
	wantRan(t, p.pass(), "TestAdd TestNeg TestBoxStaysOnTheStack")
	p.replace("m.go", "a + b", "b + a")
	wantRan(t, p.pass(), "TestAdd")
}

func TestAPackageWithNoTestsStillRunsItsInit(t *testing.T) {
	t.Parallel()
	p := newProject(t, arithmetic+`
-- bench/bench_test.go --
package bench

import "m"

var _ = 1 / m.Add(1, 1)
`)
	p.pass()
	p.replace("m.go", "a + b", "(a + b) % 2 * 3")
	wantFailure(t, p, "", "divide by zero")
}

func TestAChildOfTheBinaryCountsEvenWithNoEnvironment(t *testing.T) {
	t.Parallel()
	p := newProject(t, arithmetic+`
-- child_test.go --
package m

import (
	"os"
	"os/exec"
	"testing"
)

func TestChild(t *testing.T) {
	if os.Getenv("CHILD") != "" {
		os.Exit(Neg(-7))
	}
	cmd := exec.Command(os.Args[0], "-test.run=TestChild")
	cmd.Env = []string{"CHILD=1"}
	if cmd.Run(); cmd.ProcessState.ExitCode() != 7 {
		t.Fail()
	}
}
`)
	for _, modcache := range []string{p.settings["GOMODCACHE"], p.settings["GOROOT"]} {
		// There is no tracer for a toolchain in the module cache.
		p.settings["GOMODCACHE"], p.store = modcache, t.TempDir()
		p.pass()
		p.replace("m.go", "-a", "0 + -a")
		if got, want := p.selected(), "m.TestChild m.TestNeg"; got != want {
			t.Errorf("selected %q, want %q", got, want)
		}
	}
}

func TestAnEditDuringTheRunLeavesNoRecord(t *testing.T) {
	t.Parallel()
	p := newProject(t, arithmetic+`
-- touch_test.go --
package m

import (
	"os"
	"testing"
)

func TestTouch(t *testing.T) {
	text, _ := os.ReadFile("m.go")
	os.WriteFile("m.go", text, 0o666)
}
`)
	p.pass()
	if entries, _ := os.ReadDir(p.store); len(entries) > 0 {
		t.Errorf("stored %v", entries)
	}
}

func TestFlags(t *testing.T) {
	t.Parallel()
	p := newProject(t, arithmetic+`
func TestShort(t *testing.T) {
	if !testing.Short() {
		t.Fail()
	}
}
`)
	probed, unknown := []string{"-short", "-coverprofile", "cover.out"}, []string{"-short", "-run", "."}
	p.pass(probed...)
	p.replace("m.go", "a + b", "b + a")
	wantRan(t, p.pass(probed...), "TestAdd")
	wantRan(t, p.pass(unknown...), "TestAdd TestNeg TestShort")
	if _, err := os.Stat(p.path("cover.out")); err == nil {
		t.Error("a few tests wrote the profile")
	}
}

func TestVet(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
-- a/a.go --
package a

func One() int { return 1 }

func Logf(format string, args ...any) {}
-- a/a_test.go --
package a_test
-- b/b.go --
package b

import "m/a"

func Two() int { a.Logf("%d", "x"); return a.One() + 1 }
`)
	p.commit()
	for _, c := range []struct{ old, with, vetted, finding string }{
		{"return 1", "return 2", "m/a", ""},
		{"return 2", "return 2", "", ""},
		{"return 2", "x := 2; x = x; return x", "m/a", "a/a.go:3:26: self-assignment"},
		{"int { x := 2; x = x; return x", "string { return ``", "m/a m/b", "b/b.go:5:"},
		{"string { return ``", "int { return 1", "m/a", ""},
		{"package a\n", "package a\n\nimport \"fmt\"\n\nvar _ = fmt.Sprint\n", "m/a m/b", ""},
		{"any) {}", "any) { fmt.Printf(format, args...) }", "m/a m/b", "wrong type string"},
	} {
		p.replace("a/a.go", c.old, c.with)
		edit, packages := p.edit()
		var log strings.Builder
		vetted, err := edit.Vet(t.Context(), &log, reach.VetOptions{Packages: packages})
		if strings.Join(gotool.ImportPaths(vetted), " ") != c.vetted || (err != nil) != (c.finding != "") || !strings.Contains(log.String(), c.finding) {
			t.Fatalf("%q: vetted %v with error %v, want %q and %q\n%s", c.with, vetted, err, c.vetted, c.finding, &log)
		}
	}
}
