package plan

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/markdown"
)

// Options say which plan to read.
type Options struct {
	Dir    string         // any folder of the repository; "" for the current one
	Plan   string         // a file or a folder, from Dir or else from the root; "" for the configured or only one
	Config *config.Config // nil to load it
}

// Load finds and reads a plan. A folder of sprint files gives one plan for each,
// in order; anything else gives one plan. [Current] picks the one to work on.
func Load(ctx context.Context, o Options) ([]*Plan, error) {
	repo, cfg, err := o.open(ctx)
	if err != nil {
		return nil, err
	}
	return o.load(repo, cfg)
}

func (o Options) open(ctx context.Context) (*git.Repo, *config.Config, error) {
	repo, err := git.Open(ctx, o.Dir)
	if err != nil || o.Config != nil {
		return repo, o.Config, err
	}
	cfg, err := config.Load(repo.Root)
	return repo, cfg, err
}

func (o Options) load(repo *git.Repo, cfg *config.Config) ([]*Plan, error) {
	place, err := o.locate(repo.Root, cfg)
	if err != nil {
		return nil, err
	}
	plans, err := readPlace(repo.Root, place)
	if err != nil {
		return nil, err
	}
	for _, p := range append(slices.Clip(plans[0].Earlier), plans...) {
		p.identify(repo)
	}
	return plans, nil
}

// readPlace reads a file, a Ridgeline build or a folder of sprints.
func readPlace(root, place string) ([]*Plan, error) {
	var plans []*Plan
	var err error
	switch {
	case isRidgelineBuild(root, place):
		plans, err = one(readRidgeline(root, place))
	case isFolder(root, place):
		plans, err = readSprints(root, place, func(int) bool { return true })
	default:
		plans, err = one(readFile(root, place))
	}
	if err != nil {
		return nil, err
	}
	if first := plans[0]; len(plans) == 1 && first.isSprint() && first.hasOutsideDependency() {
		earlier, err := readSprints(root, path.Dir(first.Path), func(n int) bool { return n < first.Number })
		if err != nil {
			return nil, err
		}
		return plans, linkAll(append(earlier, first))
	}
	return plans, linkAll(plans)
}

func one(p *Plan, err error) ([]*Plan, error) { return []*Plan{p}, err }

func linkAll(plans []*Plan) error {
	for i, p := range plans {
		p.Earlier = plans[:i:i]
		if err := p.link(); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) isSprint() bool { return p.Format == SprintMarkdown || p.Format == BMADRalph }

func (p *Plan) hasOutsideDependency() bool {
	return slices.ContainsFunc(p.Stories, func(s *Story) bool {
		return slices.ContainsFunc(s.DependsOn, func(id string) bool { return p.Story(id) == nil })
	})
}

// readSprints reads those sprint files of a folder whose numbers are wanted.
func readSprints(root, dir string, wanted func(number int) bool) ([]*Plan, error) {
	var plans []*Plan
	for _, file := range sprintFiles(root, dir) {
		if number, _ := sprintNumber(path.Base(file)); !wanted(number) {
			continue
		}
		p, err := readFile(root, file)
		if err != nil {
			return nil, err
		}
		if n := len(plans); n > 0 && plans[n-1].Number == p.Number {
			return nil, fault.Usage("%s and %s are both sprint %d", plans[n-1].Path, file, p.Number).
				WithFix("Renumber one of them, or choose one with -plan.")
		}
		plans = append(plans, p)
	}
	return plans, nil
}

func readFile(root, file string) (*Plan, error) {
	src, err := readSource(root, file)
	if err != nil {
		return nil, err
	}
	return readText(root, src)
}

// readText reads a plan of one file, whose content tells its format.
func readText(root string, src *source) (*Plan, error) {
	read := readMarkdownPlan
	text := strings.TrimSpace(src.text)
	if strings.EqualFold(path.Ext(src.path), ".json") || !isMarkdown(src.path) && strings.IndexAny(text, "{[") == 0 {
		read = func(_ string, src *source) (*Plan, error) { return readPRD(src) }
	}
	p, err := read(root, src)
	if err != nil {
		return nil, err
	}
	p.Path, p.Files = src.path, append(p.Files, src.path)
	if p.Format == SprintMarkdown && isBMAD(root, src.path) {
		if err := p.adoptBMAD(root); err != nil {
			return nil, err
		}
	}
	return p, p.complete(root)
}

func readMarkdownPlan(root string, src *source) (*Plan, error) {
	doc, err := src.markdown()
	if err != nil {
		return nil, err
	}
	format, err := markdownFormat(src, doc)
	switch {
	case err != nil:
		return nil, err
	case format == SpecKit:
		return readSpecKit(root, src, doc)
	case format == Ralphex:
		return readRalphex(src, doc)
	}
	return readSprint(src, doc)
}

// markdownFormat goes by the outermost kind of story: the tasks that a sprint's
// story lists are part of that story. Two kinds side by side are an error.
func markdownFormat(src *source, doc *markdown.Document) (Format, error) {
	var format Format
	var first markdown.Block
	enclosing := 0 // the level of the story's heading that the cursor is under
	for _, b := range doc.Blocks {
		if b.Kind == markdown.Heading && b.Level <= enclosing {
			enclosing = 0
		}
		kind := storyKind(b)
		switch {
		case kind == "" || enclosing > 0:
			continue
		case format == "":
			format, first = kind, b
		case kind != format:
			return "", src.errorAt(b.Line, "this is a story in the %s format, but line %d has one in the %s format", kind, first.Line, format).
				WithFix("Write all stories in one format.")
		}
		if b.Kind == markdown.Heading {
			enclosing = b.Level
		}
	}
	if format == "" {
		return "", src.errorAt(1, "this is not a plan: it has no stories").
			WithFix("Start each with \"## STORY-1.1: Title\", \"### Task 1: Title\" or \"- [ ] T001 Text\".")
	}
	if format == SprintMarkdown && headsSpecKitTasks(doc) {
		return SpecKit, nil
	}
	return format, nil
}

// headsSpecKitTasks tells a task list grouped under "## US1: title" from a sprint.
func headsSpecKitTasks(doc *markdown.Document) bool {
	return strings.HasPrefix(markdown.Label(doc.Title()), "tasks") && slices.ContainsFunc(doc.Blocks, isSpecKitTask)
}

func storyKind(b markdown.Block) Format {
	switch {
	case isSpecKitTask(b):
		return SpecKit
	case isRalphexTask(b):
		return Ralphex
	case b.Kind == markdown.Heading:
		if _, _, ok := storyHeading(b.Text); ok {
			return SprintMarkdown
		}
	}
	return ""
}

// complete fills in what a format leaves unsaid.
func (p *Plan) complete(root string) error {
	base := path.Base(p.Path)
	p.root = root
	p.Name = cmp.Or(oneLine(p.Name), oneLine(strings.TrimSuffix(base, path.Ext(base))), "plan")
	p.Theme = cmp.Or(oneLine(p.Theme), p.Name)
	p.LogDir = cmp.Or(p.LogDir, git.ReportFolder+"/logs")
	if !p.isSprint() {
		p.Number = 1
	}
	if p.Format == PRD {
		p.Context = existing(root, problemDocument)
	}
	return p.index()
}

func isFolder(root, place string) bool {
	info, err := os.Stat(under(root, place))
	return err == nil && info.IsDir()
}

// relative returns a place on disk as one of a plan's paths.
func relative(root, place string) string {
	if dir, err := filepath.EvalSymlinks(filepath.Dir(place)); err == nil {
		place = filepath.Join(dir, filepath.Base(place))
	}
	if inside, err := filepath.Rel(root, place); err == nil && filepath.IsLocal(inside) {
		place = inside
	}
	return filepath.ToSlash(place)
}
