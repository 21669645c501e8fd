package implement

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/internal/protect"
	"github.com/sluice/sluice/internal/testdiff"
)

// gateCalls returns what the checks and the job's verifications run, with
// folders from the root.
func (w *worker) gateCalls() []proc.Call {
	var all []proc.Call
	collect := func(dir, command string) {
		calls, _ := proc.Calls(command)
		for _, call := range calls {
			call.Dir = path.Join(dir, call.Dir)
			all = append(all, call)
		}
	}
	for _, c := range w.Config.Checks {
		collect(c.Dir, c.Run)
		collect(c.Dir, c.Light)
	}
	for _, command := range slices.Concat(w.job.Verify, w.Plan.Verify) {
		collect(".", command)
	}
	return all
}

// gateScripts returns the scripts among the gates' calls. To edit one is to edit
// the command.
func (w *worker) gateScripts() []string {
	var scripts []string
	for _, call := range w.gateCalls() {
		file := path.Join(call.Dir, call.Words[0])
		if (call.Script || strings.Contains(call.Words[0], "/")) && !testdiff.IsOtherTest(file) {
			scripts = append(scripts, file)
		}
	}
	return scripts
}

// guardRecipes rejects an edit to what a gate such as `npm test` stands for.
func (t *trial) guardRecipes(ctx context.Context, changes []git.TreeChange) error {
	for _, change := range changes {
		if change.Status != 'M' || !protect.HoldsRecipes(change.Path) || t.names(change.Path) || t.cameFromBase(ctx, change) {
			continue
		}
		before, after, err := t.Repo.Versions(ctx, change)
		if err != nil {
			return err
		}
		if name := protect.LostRecipe(t.gateCalls(), change.Path, before, after); name != "" {
			return reject(changedProtected, name+" in "+change.Path+", which a gate runs")
		}
	}
	return nil
}
