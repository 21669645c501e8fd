package plan

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/agent"
	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/phrase"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/stages/check"
)

func (in *inspection) checkTools(ctx context.Context) outcome {
	var o outcome
	seen := []string{"the programs of " + phrase.Count(len(in.Config.Checks), "check")}

	absent := newRollUp(Blocker, "Programs that the checks need are missing", "Install them, or put them on PATH.")
	missing, _ := check.MissingPrograms(ctx, in.checkOptions()) // whatever stops it has stopped the full tier too
	for _, id := range slices.Sorted(maps.Keys(missing)) {
		absent.add(config.FileName, id+" needs "+strings.Join(missing[id], ", "))
	}
	o.addAll(absent, in.unrunnableVerifications())

	if err := in.findAgent(in.Config.Agent); err != nil {
		o.add(blockerFrom(err, "The agent cannot be started", config.FileName))
	} else if err := in.findAgent(in.Config.Review.Agent); err != nil && in.Config.Review.Enabled {
		o.add(blockerFrom(err, "The reviewer cannot be started", config.FileName))
	}
	seen = append(seen, "the agent")

	modules, err := in.modules(ctx)
	if err != nil {
		o.add(blockerFrom(err, "The Go modules cannot be listed", in.Tree))
	}
	<-in.baselineRan // a first run of the checks downloads what it needs
	if len(modules) > 0 {
		o.addAll(goDependencies(ctx, modules)...)
		seen = append(seen, phrase.Count(len(modules), "Go module"))
	}
	if _, manifest, err := readJSON(in.Tree, nodeManifest); err == nil {
		o.addAll(in.nodeDependencies(manifest), nodeVersion(ctx, in.Tree, manifest))
		seen = append(seen, nodeManifest)
	}
	o.checked = "looked at " + strings.Join(seen, ", ")
	return o
}

func (in *inspection) findAgent(cfg config.Agent) error {
	a, err := agent.New(cfg)
	if err != nil {
		return err
	}
	return a.Find(in.Tree)
}

// verifications returns the distinct scripts that the open stories will run.
func (in *inspection) verifications() []string {
	var scripts []string
	for _, s := range in.openStories() {
		scripts = append(scripts, s.Verify...)
	}
	if in.Sprint != nil {
		scripts = append(scripts, in.Sprint.Verify...)
	}
	slices.Sort(scripts)
	return slices.Compact(scripts)
}

// unrunnableVerifications only warns, since a story may install what is missing.
func (in *inspection) unrunnableVerifications() *rollUp {
	found := newRollUp(Warning, "Verification commands cannot run as things are", "Install what they call, or correct them in the plan.")
	looked := map[string]bool{}
	for _, script := range in.verifications() {
		programs, err := proc.Programs(script)
		if err != nil {
			found.add(in.Sprint.Path, fmt.Sprintf("%s: %v", headline(script), err), in.Sprint.Path)
		}
		for _, program := range programs {
			if looked[program] || strings.Contains(program, "/") {
				continue
			}
			looked[program] = true
			if _, err := exec.LookPath(program); err != nil {
				found.add(in.Sprint.Path, fmt.Sprintf("%s: %s is not on PATH", headline(script), program), in.Sprint.Path)
			}
		}
	}
	return found
}
