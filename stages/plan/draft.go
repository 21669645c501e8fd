package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/agent"
	"github.com/sluice/sluice/internal/atomicfile"
	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/phrase"
)

// draftAttempts bounds the agent's tries where pipeline.toml sets no attempts.
const draftAttempts = 3

// DraftOptions say what to plan. Plan may name the folder, or the new file.
type DraftOptions struct {
	Options
	Goal string
}

// DraftResult says what was written.
type DraftResult struct {
	checklist.Report
	Path     string   `json:"plan"`    // "" where no draft was kept
	Stories  []string `json:"stories"` // their ids
	Attempts int      `json:"attempts"`
	CostUSD  *float64 `json:"costUsd"` // nil where unknown
}

// drafting is one run of [Draft].
type drafting struct {
	DraftOptions
	repo    *git.Repo
	file    string // the sprint file to write
	number  int
	earlier []*Plan
	usage   agent.Usage
}

// Draft has the agent write the next sprint file. The agent works in a copy of
// the repository, and that one file is all that comes back from it, once it
// parses, its dependencies exist and its criteria are testable.
func Draft(ctx context.Context, o DraftOptions) (*DraftResult, error) {
	started := time.Now()
	if goal := strings.TrimSpace(o.Goal); goal == "" || goal[0] == '-' {
		return nil, fault.Usage("%q is not a goal", o.Goal).WithFix("Give the goal first: %s.", checklist.Command(ctx, "plan:draft", "what the sprint should deliver"))
	}
	d := &drafting{DraftOptions: o}
	var err error
	if d.repo, d.Config, err = o.open(ctx); err != nil {
		return nil, err
	}
	writer, err := agent.New(d.Config.Agent)
	if err != nil {
		return nil, err
	}
	if err := d.chooseFile(); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "sluice-draft-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = git.RemoveAll(scratch) }()
	tree := filepath.Join(scratch, filepath.Base(d.repo.Root))
	if err := copyRepository(ctx, d.repo, tree, d.readingList()); err != nil {
		return nil, fmt.Errorf("copying the repository for the agent: %w", err)
	}
	r, err := d.run(ctx, writer, tree)
	if err != nil {
		return nil, err
	}
	r.CostUSD, r.DurationMS = d.usage.CostUSD, time.Since(started).Milliseconds()
	return r, nil
}

// chooseFile picks the file after the last sprint, unless a new one was named.
func (d *drafting) chooseFile() error {
	root := d.repo.Root
	place, err := d.named(root, d.Config)
	if err != nil {
		return err
	}
	dir := sprintFolder
	_, isSprint := sprintNumber(path.Base(place))
	_, statErr := os.Lstat(under(root, place))
	switch {
	case place == "" && isFolder(root, bmadFolder) && len(sprintFiles(root, sprintFolder)) == 0:
		dir = bmadSprints
	case place == "":
	case statErr != nil && isMarkdown(place):
		dir, d.file = path.Dir(place), place
	case isSprint:
		dir = path.Dir(place)
	case statErr != nil && path.Ext(place) == "" || isFolder(root, place) && !isRidgelineBuild(root, place):
		dir = place
	}
	if path.IsAbs(dir) || filepath.IsAbs(dir) {
		return fault.Usage("%s is outside the repository", dir).WithFix("Draft into a folder inside it, and move the file afterwards.")
	}
	named, isNumbered := sprintNumber(path.Base(d.file))
	if d.earlier, err = readSprints(root, dir, func(n int) bool { return !isNumbered || n < named }); err != nil {
		return err
	}
	d.number = 1
	if n := len(d.earlier); n > 0 {
		d.number = d.earlier[n-1].Number + 1
	}
	if isNumbered {
		d.number = named
	}
	d.file = cmp.Or(d.file, path.Join(dir, fmt.Sprintf("sprint-%d.md", d.number)))
	return nil
}

// readingList names what the agent should read, even where git ignores it.
func (d *drafting) readingList() []string {
	files := slices.Clone(d.Config.Sprint.Context)
	for _, p := range d.earlier {
		files = append(files, p.Path)
	}
	if n := len(d.earlier); n > 0 {
		files = append(files, d.earlier[n-1].Context...)
	}
	return existing(d.repo.Root, files...)
}

func (d *drafting) run(ctx context.Context, writer *agent.Agent, tree string) (*DraftResult, error) {
	logs, err := d.repo.ReportDir("logs")
	if err != nil {
		return nil, err
	}
	log := filepath.Join(logs, fmt.Sprintf("draft-%d.log", d.number))
	if err := os.MkdirAll(filepath.Dir(under(tree, d.file)), 0o777); err != nil {
		return nil, err
	}
	r := &DraftResult{Stories: []string{}}
	var text string
	var problems []string
	for limit := cmp.Or(d.Config.Sprint.Attempts, draftAttempts); r.Attempts < limit; {
		budget := d.Config.Sprint.BudgetUSD
		if budget > 0 && d.usage.KnownUSD() >= budget {
			problems = append(problems, fmt.Sprintf("the budget of $%.2f is spent", budget))
			break
		}
		r.Attempts++
		checklist.Progress(ctx, "drafting %s, attempt %d of %d", d.file, r.Attempts, limit)
		reply, err := writer.Run(ctx, agent.Request{
			Role: agent.Plan, Attempt: r.Attempts, Dir: tree, Prompt: d.prompt(problems), Log: log,
			BudgetUSD: max(budget-d.usage.KnownUSD(), 0), Progress: func(e agent.Event) { showEvent(ctx, e) },
		})
		if d.usage = d.usage.Add(reply.Usage); err != nil {
			return nil, err
		}
		var draft *Plan
		if text, draft, problems = d.judge(tree, reply); len(problems) == 0 {
			return r, d.keep(ctx, r, text, draft)
		}
	}
	return r, d.giveUp(r, text, problems, log)
}

func showEvent(ctx context.Context, e agent.Event) {
	if e.Kind == agent.Waiting || e.Kind == agent.Warning || e.Kind == agent.Working && checklist.Verbose(ctx) {
		checklist.Progress(ctx, "%s", e.Text)
	}
}

// judge reads what the agent wrote, and says what is wrong with it.
func (d *drafting) judge(tree string, reply agent.Result) (text string, draft *Plan, problems []string) {
	src, err := readSource(tree, d.file)
	if isAbsent(err) {
		return "", nil, []string{strings.TrimSuffix(d.file+" was not written: "+reply.Detail, ": ")}
	}
	if err == nil {
		text = src.raw
		draft, err = readText(d.repo.Root, src)
	}
	if err == nil && !draft.isSprint() {
		err = src.errorAt(1, "this is in the %s format", draft.Format).WithFix("Use the sprint format.")
	}
	if err == nil {
		draft.Earlier = d.earlier
		err = draft.link()
	}
	if err != nil {
		return text, nil, []string{strings.TrimSpace(err.Error() + ". " + fault.Fix(err))}
	}
	for _, s := range draft.Stories {
		if i := slices.IndexFunc(d.earlier, func(p *Plan) bool { return p.Story(s.ID) != nil }); i >= 0 {
			problems = append(problems, fmt.Sprintf("%s: the id %s is taken by %s", s.location(), s.ID, d.earlier[i].Path))
		}
	}
	return text, draft, slices.Concat(problems, draft.unknownDependencies(draft.Stories).Evidence, criteriaPart(draft.Stories).problems())
}

// keep writes the draft into the user's tree, but over nothing.
func (d *drafting) keep(ctx context.Context, r *DraftResult, text string, draft *Plan) error {
	target := under(d.repo.Root, d.file)
	if _, err := os.Lstat(target); !errors.Is(err, os.ErrNotExist) {
		aside, err := d.setAside(text)
		return errors.Join(err, fault.Broke("%s appeared while the agent worked", d.file).WithFix("The draft is in %s.", aside))
	}
	if err := atomicfile.Write(target, []byte(text)); err != nil {
		return err
	}
	r.Path, r.Stories = d.file, idsOf(draft.Stories)
	r.Report = checklist.NewReport(draftRow(checklist.Result{State: checklist.Passed}))
	r.Summary = fmt.Sprintf("wrote %s: %s, in %s", d.file, phrase.Count(len(r.Stories), "story"), phrase.Count(r.Attempts, "attempt"))
	r.Next = append(r.Next, "Read "+d.file+": a sprint will run the commands in it.", checklist.Command(ctx, "plan:preflight", "-plan="+d.file))
	return nil
}

func (d *drafting) giveUp(r *DraftResult, text string, problems []string, log string) (err error) {
	fix := "Read " + relative(d.repo.Root, log) + ", and try a narrower goal or more attempts in " + config.FileName + "."
	if text != "" {
		var aside string
		aside, err = d.setAside(text)
		fix = "Mend the last draft, " + aside + ", and move it to " + d.file + "; or try a narrower goal."
	}
	r.Report = checklist.NewReport(draftRow(checklist.Result{State: checklist.Failed, Detail: phrase.Abridge(problems, "\n", 20), Fix: checklist.Fix{ByHand: fix}}))
	r.Summary = "no usable draft after " + phrase.Count(r.Attempts, "attempt")
	return err
}

// setAside saves a draft that was paid for but is not kept.
func (d *drafting) setAside(text string) (string, error) {
	file := fmt.Sprintf("%s/logs/draft-%d.md", git.ReportFolder, d.number)
	return file, atomicfile.Write(under(d.repo.Root, file), []byte(text))
}

func draftRow(result checklist.Result) checklist.Row {
	return checklist.Row{ID: "draft", Label: "the draft parses and its criteria are testable", Result: result}
}
