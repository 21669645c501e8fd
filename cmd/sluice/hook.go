package main

import (
	"context"
	"fmt"
	"os"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/hook"
	"github.com/sluice/sluice/stages/pipeline"
)

// runHook is what the installed hooks call. It has no Mage twin, since two runs
// of mage in one folder race on the file that it generates.
func runHook(ctx context.Context, args []string) error {
	name, argument := "", ""
	if len(args) > 0 {
		name = args[0]
	}
	if len(args) > 1 {
		argument = args[1]
	}
	switch name {
	case hook.PreCommit:
		return run(ctx, []string{"check:light", "-staged"})
	case hook.PrePush:
		// Standard output belongs to `git push --porcelain`.
		return checklist.Present(ctx, checklist.Output{Stdout: os.Stderr}, func(ctx context.Context) (*checklist.Report, error) {
			return pipeline.PrePush(ctx, pipeline.PushOptions{Remote: argument, Refs: os.Stdin})
		})
	case hook.Stop:
		return runStopHook(ctx)
	}
	return misuse(ctx, nil, fault.Broke("unknown hook %q", name).WithFix("Name pre-commit, pre-push or stop."))
}

// exitSendBack is the code on which an agent gives the hook's standard error to
// its model and takes another turn. So no error of Sluice's own may exit with it.
const exitSendBack = 2

func runStopHook(ctx context.Context) error {
	var result *pipeline.StopResult
	err := checklist.Present(ctx, checklist.Output{Stdout: os.Stderr}, func(ctx context.Context) (_ *pipeline.StopResult, err error) {
		result, err = pipeline.Stop(checklist.Quiet(ctx), pipeline.StopOptions{Event: os.Stdin})
		return result, err
	})
	switch {
	case err == nil:
		fmt.Println("{}") // some agents want JSON from a hook that succeeds
		return nil
	case result != nil && result.SendBack:
		return &fault.Error{Cause: err, Code: exitSendBack}
	default:
		return fault.Broke("%w", err) // the agent shows this to its user, and stops
	}
}
