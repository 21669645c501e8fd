package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/project"
	"github.com/sluice/sluice/stages/check"
)

// InitResult is the report of [Init].
type InitResult struct {
	SetupResult
	// Exclusions would leave out what was red on the first run. None is applied.
	Exclusions []Exclusion `json:"exclusions"`
}

// WriteText lists the files that were written.
func (r *InitResult) WriteText(w io.Writer, _ bool) {
	if len(r.Changed) > 0 {
		fmt.Fprintln(w, "wrote", strings.Join(r.Changed, ", "))
	}
}

// Init writes a pipeline.toml from the repository's manifests and, where go.mod
// can take the plugin, a magefile that imports it. It keeps any that is there.
// Then it runs the checks once. What is already red only warns, and comes with
// the lines that would leave it out.
func Init(ctx context.Context, o Options) (*InitResult, error) {
	repo, err := git.Open(ctx, o.Dir)
	if err != nil {
		return nil, err
	}
	files, err := sourceFiles(ctx, repo)
	if err != nil {
		return nil, err
	}
	r := &InitResult{Changed: []string{}, Exclusions: []Exclusion{}}
	written, err := r.writeConfig(repo, files)
	if err != nil {
		return nil, err
	}
	cfg, err := config.Load(repo.Root)
	if err != nil {
		return nil, err
	}
	rows := []checklist.Row{{ID: config.FileName, Label: "the checks are declared", Result: written}}
	if slices.ContainsFunc(files, gotool.IsModuleFile) {
		imported, changed := findMageSetup(repo.Root, files).addImport(ctx)
		r.Changed = append(r.Changed, changed...)
		rows = append(rows, checklist.Row{ID: "magefile", Label: "a magefile imports the plugin", Result: imported})
	}
	if !hasChecks(cfg, files) {
		rows[0].Result = warned(strings.TrimSpace("found nothing to check\n"+written.Detail), byHand(declareOne))
		r.Report = checklist.NewReport(rows...)
		r.Summary = config.FileName + " has no check yet"
		return r, nil
	}

	first, err := firstRun(ctx, check.Options{Dir: repo.Root, Config: cfg})
	if err != nil {
		r.Report = checklist.NewReport(rows...)
		return r, err
	}
	red := redChecks{root: repo.Root, files: files, cfg: cfg, result: first}
	for _, row := range first.Rows {
		if row.State == checklist.Failed || row.State == checklist.Errored {
			var exclusion Exclusion
			if row.Result, exclusion = red.propose(ctx, row); len(exclusion.Exclude) > 0 {
				r.Exclusions = append(r.Exclusions, exclusion)
			}
		}
		rows = append(rows, row)
	}
	r.Report = checklist.NewReport(rows...)
	r.Summary = "set up; " + first.Summary
	r.Next = nextSteps(ctx, repo.Root, r.Changed, first.Verdict.OK())
	return r, nil
}

// firstRun gives a second try to a run that changed its own inputs, since tools
// such as cargo write their lock file on first use.
func firstRun(ctx context.Context, o check.Options) (*check.Result, error) {
	checklist.Progress(ctx, "running the checks once")
	result, err := check.Full(ctx, o)
	if err == nil && slices.ContainsFunc(result.Rows, func(row checklist.Row) bool { return row.Kind == check.KindInputsChanged }) {
		return check.Full(ctx, o)
	}
	return result, err
}

func (r *InitResult) writeConfig(repo *git.Repo, files []string) (checklist.Result, error) {
	if exists(repo, config.FileName) {
		return skipped("kept", "it is there already"), nil
	}
	proposal := project.Detect(os.DirFS(repo.Root), files)
	if err := create(filepath.Join(repo.Root, config.FileName), proposal.TOML()); err != nil {
		return checklist.Result{}, err
	}
	r.Changed = append(r.Changed, config.FileName)
	if len(proposal.Unread) > 0 {
		return warned("no checks were taken from:\n"+strings.Join(proposal.Unread, "\n"),
			byHand("Add their checks to "+config.FileName+"; or mend them, remove it and run pipeline:init again.")), nil
	}
	return passed(""), nil
}

// create writes a file that must not exist.
func create(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}

func nextSteps(ctx context.Context, root string, changed []string, green bool) []string {
	var steps []string
	if !green {
		steps = append(steps, "Mend or leave out what is red, until `"+checklist.Command(ctx, "check:full")+"` passes.")
	}
	if slices.ContainsFunc(changed, func(file string) bool { return strings.HasSuffix(file, ".go") }) {
		if (mageSetup{module: readModule(root)}).hasMageTool() {
			steps = append(steps, "`go tool mage -l` lists the targets.")
		} else {
			steps = append(steps, "`go get -tool "+mageModule+"` adds Mage; `go tool mage -l` then lists the targets.")
		}
	}
	if len(changed) > 0 {
		steps = append(steps, "Read "+strings.Join(changed, ", ")+", then commit.")
	}
	return append(steps,
		"`"+checklist.Command(ctx, "check:light")+"` checks each edit.",
		"`"+checklist.Command(ctx, "pipeline:hooks")+"` checks each commit and push.")
}
