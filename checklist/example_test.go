package checklist_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/sluice/sluice/checklist"
)

// A project's own doctor. In a magefile, this is the body of
//
//	func Doctor(ctx context.Context, json, verbose *bool) error
//
// and Mage takes its exit code from what Present returns.
func Example_doctor() {
	compiler := checklist.Check{
		ID: "compiler", Label: "the schema compiler is installed",
		Run: func(context.Context) checklist.Result {
			if _, err := exec.LookPath("example-schemac"); err != nil {
				return checklist.Result{
					State:  checklist.Failed,
					Detail: "example-schemac is not on PATH",
					Fix:    checklist.Fix{Command: "go install example.com/example-schemac@v1.2.0", Why: "the build calls it"},
				}
			}
			return checklist.Result{State: checklist.Passed}
		},
	}
	schema := checklist.Check{
		ID: "schema", Label: "the schema compiles", Needs: []string{"compiler"},
		Run: func(ctx context.Context) checklist.Result {
			if out, err := exec.CommandContext(ctx, "example-schemac", "-n").CombinedOutput(); err != nil {
				return checklist.Result{State: checklist.Failed, Detail: string(out), Fix: checklist.Fix{ByHand: "Correct the schema."}}
			}
			return checklist.Result{State: checklist.Passed}
		},
	}

	err := checklist.Present(context.Background(), checklist.Output{}, func(ctx context.Context) (*checklist.Report, error) {
		list, err := checklist.Declare(compiler, schema)
		if err != nil {
			return nil, err
		}
		report := list.Run(ctx)
		for i := range report.Rows {
			report.Rows[i].DurationMS = 0 // only so that this example's output is stable
		}
		return &report, nil
	})
	fmt.Println("error:", err)
	// Output:
	// FAIL 1 of 2 checks failed: compiler
	//
	// failed compiler: the schema compiler is installed
	//     example-schemac is not on PATH
	//     fix: go install example.com/example-schemac@v1.2.0
	//     why: the build calls it
	//
	// not run (unmet-need)
	//     schema: needs compiler, which failed
	// error: failed
}

type coverage struct {
	checklist.Report
	Percent float64 `json:"percent"`
}

func (c *coverage) WriteText(w io.Writer, _ bool) {
	fmt.Fprintf(w, "coverage is %.1f%%\n", c.Percent)
}

// A target adds fields of its own by embedding a Report.
func ExampleDocument() {
	err := checklist.Present(context.Background(), checklist.Output{Verbose: true}, func(context.Context) (*coverage, error) {
		row := checklist.Row{ID: "floor", Label: "coverage is above 80%", State: checklist.Passed}
		return &coverage{Report: checklist.NewReport(row), Percent: 91.5}, nil
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	// Output:
	// PASS 1 check passed
	// coverage is 91.5%
	//
	// passed floor: coverage is above 80%
}

// A failure that leaves its reader with nothing to do is an error.
func ExampleNewReport() {
	report := checklist.NewReport(checklist.Row{ID: "disk", Label: "there is room", State: checklist.Failed})
	fmt.Println(report.Verdict, report.ExitCode)
	fmt.Print(report.Rows[0].Detail)
	// Output:
	// errored 1
	// the check gave a bad result: it failed, but it has no fix
}

func ExampleCommand() {
	ctx := context.Background()
	fmt.Println(checklist.Command(ctx, "check:full", "-force"))
	fmt.Println(checklist.Command(checklist.WithProgram(ctx, "sluice"), "plan:draft", "greet $USER"))
	// Output:
	// mage check:full -force
	// sluice plan:draft 'greet $USER'
}
