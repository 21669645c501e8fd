package main

import (
	"context"

	"github.com/sluice/sluice/stages"
)

func buildTargets() []target {
	var build stages.Build
	return []target{{
		name:    "build:sprint",
		summary: "runs the current sprint with the agent, or resumes it.",
		bind: func(f *flags) call {
			all := f.Bool("all", false, "go on with the sprints that remain")
			parallel := f.Int("parallel", 0, "run up to `N` stories at once")
			allowRed := f.Bool("allow-red", false, "start on a red base, which the first story is to mend")
			plan := f.plan()
			return func(ctx context.Context) error {
				return build.Sprint(ctx, all, parallel, allowRed, plan, f.json, f.verbose)
			}
		},
	}, {
		name:    "build:status",
		summary: "shows how far the sprint is, also while it runs.",
		bind: func(f *flags) call {
			plan := f.plan()
			return func(ctx context.Context) error { return build.Status(ctx, plan, f.json, f.verbose) }
		},
	}, {
		name:    "build:report",
		summary: "writes the sprint as one HTML page: timeline, diffs, errors and receipts.",
		bind: func(f *flags) call {
			plan := f.plan()
			return func(ctx context.Context) error { return build.Report(ctx, plan, f.json, f.verbose) }
		},
	}, {
		name:     "build:rollback",
		argument: "ID",
		summary:  "reverts a story, which reopens it.",
		bind: func(f *flags) call {
			plan := f.plan()
			return func(ctx context.Context) error { return build.Rollback(ctx, f.argument, plan, f.json, f.verbose) }
		},
	}}
}
