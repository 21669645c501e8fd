package main

import (
	"context"

	"github.com/sluice/sluice/stages"
)

func implementTargets() []target {
	var implement stages.Implement
	return []target{{
		name:     "implement:story",
		argument: "ID",
		summary:  "takes one story through its gates and onto the sprint branch, with fresh attempts.",
		bind: func(f *flags) call {
			from := f.String("from", "", "take the fix at this `ref` in place of the agent's")
			plan := f.plan()
			return func(ctx context.Context) error {
				return implement.Story(ctx, f.argument, from, plan, f.json, f.verbose)
			}
		},
	}}
}
