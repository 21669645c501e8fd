// Sluice is the binary twin of the Mage targets: for git hooks, for projects
// in other languages, and for a project that no longer compiles.
//
// Usage:
//
//	sluice TARGET [ARGUMENT] [FLAGS]
//	sluice hook pre-commit|pre-push|stop
//	sluice help [TARGET]
//	sluice version
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/version"
)

func main() {
	err := run(checklist.WithProgram(context.Background(), "sluice"), os.Args[1:])
	var reported interface{ ExitStatus() int }
	if errors.As(err, &reported) {
		os.Exit(reported.ExitStatus())
	}
	os.Exit(fault.Code(err))
}

// run does what args say. Any error has been printed by the time it returns.
func run(ctx context.Context, args []string) error {
	if len(args) == 0 {
		printTargets(os.Stdout)
		return nil
	}
	name, rest := args[0], args[1:]
	switch name {
	case "version", "-version", "--version":
		fmt.Println("sluice", version.Number)
		return nil
	case "hook":
		return runHook(ctx, rest)
	case "help", "-h", "-help", "--help", "-l":
		if len(rest) == 0 {
			printTargets(os.Stdout)
			return nil
		}
		name, rest = rest[0], []string{"-help"}
	}
	t, err := findTarget(name)
	if err != nil {
		return misuse(ctx, args, err)
	}
	call, err := t.parse(rest)
	switch {
	case errors.Is(err, flag.ErrHelp):
		t.printHelp(os.Stdout)
		return nil
	case err != nil:
		return misuse(ctx, args, fault.Usage("%w", err).WithFix("See `sluice help %s`.", t.name))
	}
	return call(ctx)
}

// misuse reports err in the form that args ask for, though they did not parse.
func misuse(ctx context.Context, args []string, err error) error {
	json := slices.ContainsFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "-") && strings.TrimSuffix(strings.TrimLeft(arg, "-"), "=true") == "json"
	})
	return checklist.Present(ctx, checklist.Output{JSON: json}, func(context.Context) (*checklist.Report, error) {
		return nil, err
	})
}
