package main

import (
	"context"

	"github.com/sluice/sluice/stages"
)

func reviewTargets() []target {
	var review stages.Review
	return []target{{
		name:    "review:changes",
		summary: "reviews what differs from the base, once it has a full receipt.",
		bind: func(f *flags) call {
			base := f.String("base", "", "review what changed since the merge base with this `ref`")
			plan := f.plan()
			return func(ctx context.Context) error { return review.Changes(ctx, base, plan, f.json, f.verbose) }
		},
	}}
}
