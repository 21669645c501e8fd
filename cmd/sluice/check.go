package main

import (
	"context"

	"github.com/sluice/sluice/stages"
)

func checkTargets() []target {
	var check stages.Check
	return []target{{
		name:    "check:light",
		summary: "checks what changed since HEAD, untracked files included.",
		bind: func(f *flags) call {
			base := f.String("base", "", "check what changed since the merge base with this `ref`")
			staged := f.Bool("staged", false, "check the staged tree")
			soft := f.soft()
			return func(ctx context.Context) error { return check.Light(ctx, base, staged, soft, f.json, f.verbose) }
		},
	}, {
		name:    "check:full",
		summary: "runs every check, or answers from a receipt where one holds.",
		bind: func(f *flags) call {
			force := f.Bool("force", false, "reuse nothing")
			shard := f.String("shard", "", "run part I of N, as `I/N`")
			soft := f.soft()
			return func(ctx context.Context) error { return check.Full(ctx, force, shard, soft, f.json, f.verbose) }
		},
	}, {
		name:    "check:recheck",
		summary: "fails at once on content that already failed, else runs light, then full.",
		bind: func(f *flags) call {
			soft := f.soft()
			return func(ctx context.Context) error { return check.Recheck(ctx, soft, f.json, f.verbose) }
		},
	}, {
		name:    "check:status",
		summary: "says whether the receipt may be reused, and if not, what changed.",
		bind: func(f *flags) call {
			soft := f.soft()
			return func(ctx context.Context) error { return check.Status(ctx, soft, f.json, f.verbose) }
		},
	}}
}
