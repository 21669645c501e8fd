package main

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/magefile/mage/parse"
)

// signature is what a user sees of a target.
type signature struct {
	Argument, Summary string
	Flags             []string
}

func TestTargetsEqualTheirMageTwins(t *testing.T) {
	stages, err := parse.Package("../../stages", nil, false)
	if err != nil {
		t.Fatal(err)
	}
	mage := map[string]signature{}
	for _, fn := range stages.Funcs {
		s := signature{Summary: fn.Synopsis}
		for _, arg := range fn.Args {
			if arg.Optional {
				s.Flags = append(s.Flags, strings.ToLower(arg.Name))
			} else {
				s.Argument = strings.ToUpper(arg.Name)
			}
		}
		slices.Sort(s.Flags)
		mage[strings.ToLower(fn.TargetName())] = s
	}

	binary := map[string]signature{}
	for _, target := range targets() {
		s := signature{Argument: target.argument, Summary: target.summary}
		f, _ := target.declare()
		f.VisitAll(func(option *flag.Flag) { s.Flags = append(s.Flags, strings.ReplaceAll(option.Name, "-", "")) })
		slices.Sort(s.Flags)
		binary[target.name] = s
	}
	if diff := cmp.Diff(mage, binary); diff != "" {
		t.Errorf("-mage +sluice:\n%s", diff)
	}
}
