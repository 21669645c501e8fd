//go:build mage

// Sluice's own targets: those of the plugin, as any user imports them, and a
// few for working on it.
package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/sluice/sluice/internal/bench"
	"github.com/sluice/sluice/internal/demo"
	"github.com/sluice/sluice/internal/release"
	//mage:import
	_ "github.com/sluice/sluice/stages"
)

// Demo runs a real sprint on a small project in a scratch folder, with a scripted agent.
func Demo(ctx context.Context) error { return demo.Run(ctx, "testdata/demo", os.Stdout) }

// Release builds the archives for Linux and macOS, and their checksums, into dist.
func Release(ctx context.Context) error {
	paths, err := release.Build(ctx, release.Options{Source: ".", Out: "dist", Platforms: release.Supported()})
	if err == nil {
		fmt.Println(strings.Join(paths, "\n"))
	}
	return err
}

// Bench times Sluice beside its peers, or with -repo on a Go repository of yours.
func Bench(ctx context.Context,
	only *string, // the suites to run, with commas between
	repo *string, // a Go repository, which is only read
	sizes *string, // numbers of files for the suite "peers", with commas between
	runs *int, // how often each command is timed
	seed *int, // for the random edits
) error {
	return bench.Run(ctx, bench.Options{Only: given(only), Repo: given(repo), Sizes: given(sizes), Runs: given(runs), Seed: given(seed)}, os.Stdout)
}

func given[T any](flag *T) (value T) {
	if flag != nil {
		value = *flag
	}
	return value
}
