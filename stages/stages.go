// Package stages holds Sluice's Mage targets. A magefile takes them all with
//
//	import (
//		//mage:import
//		_ "github.com/sluice/sluice/stages"
//	)
//
// Each target only turns its flags into a call to one of the packages below
// this one, which a magefile can also call under target names of its own.
package stages

import (
	"context"
	"os"
	"strings"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/fault"
)

// Mage names a flag after its parameter, which can hold no hyphen, and parses
// the command line before any target runs.
func init() {
	inSprint := false
	for i, arg := range os.Args {
		if !strings.HasPrefix(arg, "-") {
			inSprint = strings.EqualFold(arg, "build:sprint")
		} else if value, ok := strings.CutPrefix(arg, "-allow-red"); ok && inSprint {
			os.Args[i] = "-allowRed" + value
		}
	}
}

// present runs a stage and prints its report.
func present[O any, D checklist.Document](ctx context.Context, out checklist.Output, stage func(context.Context, O) (D, error), options O) error {
	return checklist.Present(ctx, out, func(ctx context.Context) (D, error) { return stage(ctx, options) })
}

// presentFor is [present] for a target with a positional argument. Mage takes
// whatever comes first for that argument, even a flag.
func presentFor[O any, D checklist.Document](ctx context.Context, name, argument string, out checklist.Output, stage func(context.Context, O) (D, error), options O) error {
	return checklist.Present(ctx, out, func(ctx context.Context) (none D, _ error) {
		if argument == "" || strings.HasPrefix(argument, "-") {
			return none, fault.Usage("%q is not a valid %s", argument, name).
				WithFix("Give the %s first, and the flags after it.", name)
		}
		return stage(ctx, options)
	})
}

func output(json, verbose *bool) checklist.Output {
	return checklist.Output{JSON: given(json), Verbose: given(verbose)}
}

// given returns a flag's value, or the zero value where it was left out.
func given[T any](flag *T) (value T) {
	if flag != nil {
		value = *flag
	}
	return value
}
