package pipeline

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/agent"
	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/glob"
	"github.com/sluice/sluice/stages/check"
	"github.com/sluice/sluice/stages/plan"
)

// kindUnused marks a part of Sluice that the project has not taken up.
const kindUnused = "not-set-up"

// doctor holds what its first checks find out for those that need them.
type doctor struct {
	dir   string
	repo  *git.Repo
	files []string
	cfg   *config.Config
}

// Doctor checks the set-up and gives each problem its fix. It runs no check
// and no agent, and repairs nothing.
func Doctor(ctx context.Context, o Options) (*checklist.Report, error) {
	d := &doctor{dir: o.Dir}
	repo, cfg := []string{"git"}, []string{"config"}
	list, err := checklist.Declare(
		checklist.Check{ID: "git", Label: "git can read this repository", Run: d.git},
		checklist.Check{ID: "config", Label: "the pipeline is valid and has checks", Needs: repo, Run: d.config},
		checklist.Check{ID: "paths", Label: "the paths of the pipeline exist", Needs: cfg, Run: d.paths},
		checklist.Check{ID: "programs", Label: "the checks' programs are installed", Needs: cfg, Run: d.programs},
		checklist.Check{ID: "dependencies", Label: "dependencies and toolchains are there", Needs: cfg, Run: d.dependencies},
		checklist.Check{ID: "store", Label: "receipts can be stored", Needs: repo, Run: d.store},
		checklist.Check{ID: "mage", Label: "Mage can run the plugin", Needs: repo, Run: d.mage},
		checklist.Check{ID: "hooks", Label: "the hooks can run", Needs: repo, Run: d.hooks},
		checklist.Check{ID: "agent", Label: "the agent can start, and its work be committed", Needs: cfg, Run: d.agent},
		checklist.Check{ID: "plan", Label: "the plan can be read", Needs: cfg, Run: d.plan},
	)
	if err != nil {
		return nil, err
	}
	report := list.Run(ctx)
	return &report, nil
}

func (d *doctor) git(ctx context.Context) checklist.Result {
	var err error
	if d.repo, err = git.Open(ctx, d.dir); err != nil {
		return refused(err)
	}
	version, err := d.repo.Run(ctx, "version")
	if err != nil {
		return refused(err)
	}
	if d.files, err = sourceFiles(ctx, d.repo); err != nil {
		return failed(err.Error(), byHand("Run `git status` and mend what it reports."))
	}
	return passed(version)
}

func (d *doctor) config(ctx context.Context) checklist.Result {
	var err error
	switch d.cfg, err = config.Load(d.repo.Root); {
	case err != nil:
		return refused(err)
	case hasChecks(d.cfg, d.files):
		return passed(strings.Join(checkIDs(d.cfg), ", "))
	case exists(d.repo, config.FileName):
		return failed(config.FileName+" declares no check", byHand(declareOne))
	default:
		return failed("there is no "+config.FileName+" and no Go module",
			checklist.Fix{Command: checklist.Command(ctx, "pipeline:init"), Why: "it writes one from what is there"})
	}
}

func (d *doctor) paths(context.Context) checklist.Result {
	var missing, unmatched []string
	for _, c := range d.cfg.Checks {
		if !exists(d.repo, c.Dir) {
			missing = append(missing, fmt.Sprintf("%s: there is no folder %s", c.ID, c.Dir))
		}
		for _, pattern := range c.Inputs {
			if !exists(d.repo, pattern) && !slices.ContainsFunc(d.files, func(file string) bool { return glob.Match(pattern, file) }) {
				unmatched = append(unmatched, fmt.Sprintf("%s: the input %q matches no source file", c.ID, pattern))
			}
		}
	}
	for _, file := range d.cfg.Sprint.Context {
		if !exists(d.repo, file) {
			unmatched = append(unmatched, "context: there is no "+file)
		}
	}
	detail := strings.Join(slices.Concat(missing, unmatched), "\n")
	fix := byHand("Correct them in " + config.FileName + ". Paths and patterns start at the root of the repository.")
	switch {
	case len(missing) > 0:
		return failed(detail, fix)
	case len(unmatched) > 0:
		return warned(detail, fix)
	}
	return passed("")
}

func (d *doctor) programs(ctx context.Context) checklist.Result {
	missing, err := check.MissingPrograms(ctx, check.Options{Dir: d.repo.Root, Config: d.cfg})
	if err != nil {
		return refused(err)
	}
	var lines []string
	for _, id := range slices.Sorted(maps.Keys(missing)) {
		lines = append(lines, id+" needs "+strings.Join(missing[id], ", "))
	}
	if len(lines) > 0 {
		return failed(strings.Join(lines, "\n"), byHand("Install them or put them on PATH, or take those checks out of "+config.FileName+"."))
	}
	return passed("")
}

func (d *doctor) dependencies(ctx context.Context) checklist.Result {
	findings, err := plan.Dependencies(ctx, d.repo.Root, d.cfg)
	if err != nil {
		return refused(err)
	}
	var details, fixes []string
	outcome := warned
	for _, f := range findings {
		details, fixes = append(details, f.Title+":\n  "+strings.Join(f.Evidence, "\n  ")), append(fixes, f.Fix)
		if f.Severity == plan.Blocker {
			outcome = failed
		}
	}
	if len(findings) == 0 {
		return passed("")
	}
	return outcome(strings.Join(details, "\n"), byHand(strings.Join(fixes, "\n")))
}

func (d *doctor) store(context.Context) checklist.Result {
	dir := d.repo.StoreDir()
	err := os.MkdirAll(dir, 0o777)
	if err == nil {
		var probe string
		if probe, err = os.MkdirTemp(dir, ".probe-"); err == nil {
			err = os.Remove(probe)
		}
	}
	if err != nil {
		return warned("every check will run every time: "+err.Error(), byHand("Make "+dir+" a folder that you can write to."))
	}
	return passed(shown(d.repo, dir))
}

func (d *doctor) agent(ctx context.Context) checklist.Result {
	if d.cfg.Agent.Use+d.cfg.Agent.Command == "" {
		return skipped(kindUnused, "only a sprint needs one; name it under [agent] in "+config.FileName)
	}
	agents := []config.Agent{d.cfg.Agent}
	if d.cfg.Review.Enabled {
		agents = append(agents, d.cfg.Review.Agent)
	}
	var names []string
	for _, cfg := range agents {
		a, err := agent.New(cfg)
		if err == nil {
			err = a.Find(d.repo.Root)
		}
		if err != nil {
			return refused(err)
		}
		names = append(names, a.Name())
	}
	if err := d.repo.RequireIdentity(ctx); err != nil {
		return refused(err)
	}
	return passed(strings.Join(slices.Compact(names), ", reviewed by "))
}

func (d *doctor) plan(ctx context.Context) checklist.Result {
	if d.cfg.Plan == "" && len(plan.Find(d.repo.Root)) == 0 {
		return skipped(kindUnused, "only a sprint needs one; plan:draft writes it")
	}
	plans, err := plan.Load(ctx, plan.Options{Dir: d.repo.Root, Config: d.cfg})
	if err == nil {
		return passed(plans[len(plans)-1].Path)
	}
	result := refused(err)
	// A plan that was merely found may be another tool's, and stops no check.
	if d.cfg.Plan == "" && result.State == checklist.Failed {
		result.State = checklist.Warned
	}
	return result
}

func checkIDs(cfg *config.Config) []string {
	ids := make([]string, len(cfg.Checks))
	for i, c := range cfg.Checks {
		ids[i] = c.ID
	}
	return ids
}
