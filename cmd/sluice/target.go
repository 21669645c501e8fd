package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/fault"
)

// target is the twin of one method of package stages.
type target struct {
	name     string
	argument string // the name of its positional argument, if it takes one
	summary  string // the method's doc comment, less its first word
	// bind declares the flags, and returns the call to make once they are parsed.
	bind func(f *flags) call
}

type call func(context.Context) error

// flags is a target's flag set, with what all targets share.
type flags struct {
	*flag.FlagSet
	argument      string
	json, verbose *bool
}

func (f *flags) soft() *bool   { return f.Bool("soft", false, "exit 0 on a failed verdict") }
func (f *flags) plan() *string { return f.String("plan", "", "the plan's file or folder") }

func targets() []target {
	return slices.Concat(
		checkTargets(),
		planTargets(),
		implementTargets(),
		reviewTargets(),
		buildTargets(),
		pipelineTargets(),
		receiptsTargets(),
	)
}

func findTarget(name string) (target, error) {
	for _, t := range targets() {
		if strings.EqualFold(t.name, name) {
			return t, nil
		}
	}
	return target{}, fault.Usage("unknown target %q", name).WithFix("`sluice help` lists the targets.")
}

func (t target) declare() (*flags, call) {
	f := &flags{FlagSet: flag.NewFlagSet(t.name, flag.ContinueOnError)}
	f.SetOutput(io.Discard)
	f.json = f.Bool("json", false, "print one JSON document")
	f.verbose = f.Bool("verbose", false, "show passes and detail too")
	return f, t.bind(f)
}

func (t target) parse(args []string) (call, error) {
	f, run := t.declare()
	if t.argument != "" && len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		f.argument, args = args[0], args[1:]
	}
	// Package stages respells this flag for Mage before main starts.
	for i, arg := range args {
		if value, ok := strings.CutPrefix(arg, "-allowRed"); ok {
			args[i] = "-allow-red" + value
		}
	}
	switch err := f.Parse(args); {
	case err != nil:
		return nil, err
	case t.argument != "" && f.argument == "":
		return nil, fmt.Errorf("%s needs its %s, before any flag", t.name, t.argument)
	case f.NArg() > 0:
		return nil, fmt.Errorf("unexpected argument %q", f.Arg(0))
	}
	return run, nil
}
