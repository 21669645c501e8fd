package main

import (
	"context"

	"github.com/sluice/sluice/stages"
)

func pipelineTargets() []target {
	var pipeline stages.Pipeline
	return []target{{
		name:    "pipeline:init",
		summary: "writes a first pipeline.toml from what is there, and runs its checks once.",
		bind: func(f *flags) call {
			return func(ctx context.Context) error { return pipeline.Init(ctx, f.json, f.verbose) }
		},
	}, {
		name:    "pipeline:doctor",
		summary: "checks the set-up, and gives each problem its fix.",
		bind: func(f *flags) call {
			return func(ctx context.Context) error { return pipeline.Doctor(ctx, f.json, f.verbose) }
		},
	}, {
		name:    "pipeline:hooks",
		summary: "installs the pre-commit and pre-push hooks, beside those that are there.",
		bind: func(f *flags) call {
			agent := f.String("agent", "", "also the stop hook of these `agents`: claude,codex,gemini")
			remove := f.Bool("remove", false, "take out the hooks of -agent, or else all")
			return func(ctx context.Context) error { return pipeline.Hooks(ctx, agent, remove, f.json, f.verbose) }
		},
	}}
}
