package main

import (
	"context"

	"github.com/sluice/sluice/stages"
)

func planTargets() []target {
	var plan stages.Plan
	return []target{{
		name:     "plan:draft",
		argument: "GOAL",
		summary:  "has the agent write the next sprint file.",
		bind: func(f *flags) call {
			path := f.String("plan", "", "the folder of sprints, or the file to write")
			return func(ctx context.Context) error { return plan.Draft(ctx, f.argument, path, f.json, f.verbose) }
		},
	}, {
		name:    "plan:show",
		summary: "lists the stories, their dependencies, and what can run side by side.",
		bind: func(f *flags) call {
			path := f.plan()
			return func(ctx context.Context) error { return plan.Show(ctx, path, f.json, f.verbose) }
		},
	}, {
		name:    "plan:ready",
		summary: "applies the Definition of Ready to one story, or to all open ones.",
		bind: func(f *flags) call {
			story := f.String("story", "", "judge only the story with this `id`")
			role := f.String("role", "", "dev, po or all; the default is CK_USER_ROLE, or else dev")
			path := f.plan()
			return func(ctx context.Context) error { return plan.Ready(ctx, story, role, path, f.json, f.verbose) }
		},
	}, {
		name:    "plan:preflight",
		summary: "says whether a sprint would hang or waste money.",
		bind: func(f *flags) call {
			path := f.plan()
			return func(ctx context.Context) error { return plan.Preflight(ctx, path, f.json, f.verbose) }
		},
	}}
}
