package plan

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/stages/check"
)

// checkOptions keeps the logs in the user's tree, which outlasts a worktree.
func (in *inspection) checkOptions() check.Options {
	o := check.Options{Dir: in.Tree, Swept: in.Tree != in.repo.Root, Config: in.Config}
	if o.Swept {
		o.LogDir, _ = in.repo.ReportDir("logs", "checks") // without it, the worktree's own will do
	}
	return o
}

func (in *inspection) checkBaseline(ctx context.Context) outcome {
	result, err := check.Full(ctx, in.checkOptions())
	if err != nil && in.startsFromNothing(ctx) {
		return outcome{"there is no check to run yet", []Finding{{
			Severity: Warning, Title: "There is no Go module to check yet", Location: "check:full", Evidence: []string{err.Error()},
			Fix: "Have the first story create go.mod, or declare a [[check]] in " + config.FileName + ".",
		}}}
	}
	if err != nil {
		return outcome{"the full tier could not run", []Finding{blockerFrom(err, "The check runner broke", "check:full")}}
	}
	in.baseline = result
	o := outcome{checked: result.Summary}
	again := checklist.Command(ctx, "check:full")
	broke := newRollUp(Blocker, "The check runner broke or timed out", "See why with "+again+". No story can be judged until it runs to its end.")
	for _, row := range result.Rows {
		switch {
		case row.State == checklist.Errored, row.State == checklist.Failed && row.Kind == check.KindTimeout:
			broke.add("check:full", row.ID+": "+row.Detail)
		case row.State == checklist.Failed:
			o.add(in.failedCheck(ctx, row, slices.Contains(result.Flaky, row.ID)))
		}
	}
	o.addAll(broke)
	if !result.Verdict.OK() && len(o.findings) == 0 {
		o.add(Finding{Severity: Blocker, Title: "The full tier did not pass", Location: "check:full", Evidence: []string{result.Summary}, Fix: broke.Fix})
	}
	return o
}

func (in *inspection) failedCheck(ctx context.Context, row checklist.Row, flaky bool) Finding {
	f := Finding{
		Severity: Blocker, Title: "The check " + row.ID + " fails", Location: "check:full: " + row.ID,
		Evidence: []string{row.Detail}, Touches: in.pathsNamedIn(row.Detail),
		Fix: cmp.Or(row.Fix.ByHand, "Run "+row.Fix.Command+"."),
	}
	if flaky {
		f.Title = "The check " + row.ID + " is flaky: it has both passed and failed on this content"
	}
	if in.AllowRed {
		f.Severity = Warning
	} else {
		f.Fix += " If the first story is to mend it, use " + in.command(ctx, "build:sprint", "-allow-red") + "."
	}
	return f
}

// pathsNamedIn returns the files of the tree that a line of diagnostics starts with.
func (in *inspection) pathsNamedIn(diagnostics string) []string {
	var paths []string
	for line := range strings.Lines(diagnostics) {
		name, _, _ := strings.Cut(strings.TrimSpace(line), ":")
		if name = cleanPath(name); filepath.IsLocal(name) && !slices.Contains(paths, name) {
			paths = append(paths, existing(in.Tree, name)...)
		}
	}
	return paths
}

// startsFromNothing is true of a tree with neither checks nor a module, where a
// story can be expected to create one. In a project of another language, every
// story would meet the same error.
func (in *inspection) startsFromNothing(ctx context.Context) bool {
	if !in.Config.Implicit || in.Sprint == nil {
		return false
	}
	if modules, err := in.modules(ctx); err != nil || len(modules) > 0 {
		return false
	}
	foreign := slices.ContainsFunc([]string{"package.json", "Cargo.toml", "pyproject.toml"}, func(manifest string) bool {
		_, err := os.Stat(under(in.Tree, manifest))
		return err == nil
	})
	return !foreign || slices.ContainsFunc(in.openStories(), func(s *Story) bool { return strings.Contains(s.Text, "go.mod") })
}
