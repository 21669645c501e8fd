package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/phrase"
	"github.com/sluice/sluice/internal/proc"
)

// judge turns the end of a job's work into its result.
func (j *job) judge(ctx context.Context, err error, out *output) checklist.Result {
	var noTests *noTestsError
	switch {
	case ctx.Err() != nil:
		return errored(ctx.Err())
	case err == nil && len(j.attempt.parts) > 0 && !slices.ContainsFunc(j.attempt.parts, (*part).ran):
		return checklist.Result{State: checklist.Passed, Kind: KindReused, Detail: out.note}
	case err == nil:
		return checklist.Result{State: checklist.Passed, Detail: out.note}
	case errors.Is(err, errOutOfScope):
		return j.outOfScope()
	case errors.Is(err, proc.ErrTimeout):
		return checklist.Result{
			State: checklist.Failed, Kind: KindTimeout, Detail: j.describe(fmt.Sprintf("timed out after %s", j.Timeout), out),
			Fix: checklist.Fix{ByHand: "Find what hangs in the log, or raise the check's timeout in " + config.FileName + "."},
		}
	case errors.As(err, &noTests):
		return checklist.Result{
			State: checklist.Failed, Kind: KindNoTests, Detail: j.describe(noTests.Error(), out),
			Fix: checklist.Fix{ByHand: "Write the tests that the command names, and see that they are not skipped."},
		}
	case proc.ExitCode(err) > 0:
		return checklist.Result{State: checklist.Failed, Detail: j.describe("", out), Fix: j.fix(out)}
	}
	result := errored(err)
	if out.size > 0 {
		result.Detail += "\nlog: " + j.p.shown(out.path)
	}
	return result
}

// outOfScope is the result of a light check with nothing to do. One that is
// needed passes, since a skip would hold up the checks that do have work.
func (j *job) outOfScope() checklist.Result {
	result := checklist.Result{State: checklist.Skipped, Kind: KindOutOfScope, Detail: errOutOfScope.Error()}
	if j.needed {
		result.State = checklist.Passed
	}
	return result
}

func errored(err error) checklist.Result {
	result := checklist.Result{State: checklist.Errored, Detail: err.Error(), Fix: checklist.Fix{ByHand: fault.Fix(err)}}
	if _, ok := errors.AsType[*gotool.UnavailableError](err); ok {
		result.Fix.ByHand = "See that `go mod download` works here and the disk has room, then run it again."
	}
	return result
}

func (j *job) fix(out *output) checklist.Fix {
	switch {
	case j.Fix != "":
		return checklist.Fix{Command: inFolder(j.Dir, j.Fix), Why: "the fix that " + config.FileName + " gives", SourceCheckout: true}
	case out.fix.Command != "":
		return out.fix
	case out.path == "":
		return checklist.Fix{ByHand: "Run the command above to see all of its output."}
	}
	return checklist.Fix{ByHand: "Read the log: " + j.p.shown(out.path)}
}

// warned adds to a pass what the user should know all the same.
func (j *job) warned(result checklist.Result) checklist.Result {
	if result.State != checklist.Passed {
		return result
	}
	var problem, fix string
	switch {
	case len(j.unmatched) > 0:
		problem, fix = "inputs: no file matches "+strings.Join(j.unmatched, ", "), "Correct or remove the pattern in "+config.FileName+"."
	case j.Use != "" && j.Use != config.Gofmt && len(j.modules) == 0:
		problem, fix = "there is no Go module for it to check", "Correct its dir or exclude in "+config.FileName+", or remove the check."
	default:
		return result
	}
	return checklist.Result{State: checklist.Warned, Kind: result.Kind, Detail: problem, Fix: checklist.Fix{ByHand: fix}}
}

func inputsChanged(names []string) checklist.Result {
	return checklist.Result{
		State: checklist.Failed, Kind: KindInputsChanged,
		Detail: "its inputs changed while the checks ran, so this is no pass:\n" + phrase.Abridge(names, "\n", maxFindings),
		Fix: checklist.Fix{ByHand: "If you were editing, run it again. If a check writes these files, " +
			"list them in its writes in " + config.FileName + ", or have git ignore them."},
	}
}

// inFolder returns a command line that runs script in a folder of the tree.
func inFolder(dir, script string) string {
	if dir == "." {
		return script
	}
	return "cd " + proc.Quote(asArgument(dir)) + " && " + script
}

// asArgument keeps a path from being taken for a flag.
func asArgument(name string) string {
	if strings.HasPrefix(name, "-") {
		return "./" + name
	}
	return name
}
