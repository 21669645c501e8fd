package main

import (
	"flag"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

func (t target) synopsis() string { return strings.TrimSpace(t.name + " " + t.argument) }

func printTargets(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "Usage: sluice TARGET [ARGUMENT] [FLAGS]\n\n")
	for _, t := range targets() {
		fmt.Fprintf(table, "  %s\t%s\n", t.synopsis(), t.summary)
	}
	fmt.Fprint(table, "  hook NAME\tis what the pre-commit, pre-push and stop hooks call.\n")
	fmt.Fprint(table, "  help [TARGET]\tshows this list, or a target's flags.\n  version\tprints the version.\n")
	fmt.Fprint(table, "\nExit codes: 0 passed or warned, 3 failed, 2 wrong usage or configuration, 1 broke or interrupted.\n")
	_ = table.Flush()
}

func (t target) printHelp(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Usage: sluice %s [FLAGS]\n\n%s %s\n\n", t.synopsis(), t.name, t.summary)
	f, _ := t.declare()
	f.VisitAll(func(option *flag.Flag) {
		kind, usage := flag.UnquoteUsage(option)
		fmt.Fprintf(table, "  -%s\t%s\n", strings.TrimSuffix(option.Name+"="+strings.ToUpper(kind), "="), usage)
	})
	_ = table.Flush()
}
