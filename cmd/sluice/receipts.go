package main

import (
	"context"

	"github.com/sluice/sluice/stages"
)

func receiptsTargets() []target {
	var receipts stages.Receipts
	return []target{{
		name:    "receipts:push",
		summary: "signs this machine's full-tier passes and adds them to the remote.",
		bind: func(f *flags) call {
			remote := f.remote()
			return func(ctx context.Context) error { return receipts.Push(ctx, remote, f.json, f.verbose) }
		},
	}, {
		name:    "receipts:pull",
		summary: "takes from the remote the passes that a trusted key has signed.",
		bind: func(f *flags) call {
			remote := f.remote()
			return func(ctx context.Context) error { return receipts.Pull(ctx, remote, f.json, f.verbose) }
		},
	}, {
		name:    "receipts:prune",
		summary: "removes the receipts and logs that have not been used for thirty days.",
		bind: func(f *flags) call {
			return func(ctx context.Context) error { return receipts.Prune(ctx, f.json, f.verbose) }
		},
	}}
}

func (f *flags) remote() *string { return f.String("remote", "", "the git remote, if not origin") }
