package plan

import (
	"cmp"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/phrase"
)

// ErrNoPlan is in the error of [Load] where there is no plan to read.
var ErrNoPlan = errors.New("no plan")

// sprintFolder is where Sluice's own plans go.
const sprintFolder = "sprints"

// locate returns the one file, Ridgeline build or folder of sprints to read.
func (o Options) locate(root string, cfg *config.Config) (string, error) {
	place, err := o.named(root, cfg)
	if err != nil {
		return "", err
	}
	if place == "" {
		return only(Find(root), "this repository")
	}
	if _, err := os.Stat(under(root, place)); errors.Is(err, os.ErrNotExist) {
		return "", noPlan(root, "at "+place)
	}
	if !isFolder(root, place) {
		return place, nil
	}
	if found := plansIn(root, place); len(found) > 0 {
		return only(found, place)
	}
	return "", noPlan(root, "in "+place)
}

// named returns the place that the flag or the configuration names, or "".
func (o Options) named(root string, cfg *config.Config) (string, error) {
	if o.Plan == "" && cfg.Plan == "" {
		return "", nil
	}
	if o.Plan != "" && !filepath.IsAbs(o.Plan) {
		near, err := filepath.Abs(filepath.Join(o.Dir, o.Plan))
		if err != nil {
			return "", err
		}
		if _, err := os.Stat(near); err == nil {
			return relative(root, near), nil
		}
	}
	return relative(root, filepath.Clean(under(root, cmp.Or(o.Plan, cfg.Plan)))), nil
}

func only(found []string, where string) (string, error) {
	switch len(found) {
	case 0:
		return "", fault.Usage("there is %w in %s", ErrNoPlan, where).WithFix(writeOne)
	case 1:
		return found[0], nil
	}
	return "", fault.Usage("there are %d plans in %s: %s", len(found), where, phrase.Abridge(found, ", ", 20)).
		WithFix("Choose one with -plan=PATH, or with plan = \"PATH\" in %s.", config.FileName)
}

const writeOne = "Write " + sprintFolder + "/sprint-1.md, have plan:draft write it, or name a plan with -plan=PATH."

func noPlan(root, where string) error {
	if found := Find(root); len(found) > 0 {
		return fault.Usage("there is %w %s; these exist: %s", ErrNoPlan, where, phrase.Abridge(found, ", ", 20)).
			WithFix("Choose one of them with -plan=PATH.")
	}
	return fault.Usage("there is %w %s", ErrNoPlan, where).WithFix(writeOne)
}

// Find lists the plans that lie where their tools keep them under root.
func Find(root string) []string { return usualPlaces(root, ".") }

func usualPlaces(root, dir string) []string {
	in := func(elem ...string) string { return path.Join(dir, path.Join(elem...)) }
	var found []string
	for _, folder := range []string{in(sprintFolder), in(bmadSprints)} {
		if len(sprintFiles(root, folder)) > 0 {
			found = append(found, folder)
		}
	}
	found = append(found, existing(root, in(".claude/ralph-prd.json"), in("prd.json"), in("scripts/ralph/prd.json"), in(".agents/tasks/prd.json"))...)
	found = append(found, buildsIn(root, in(".ridgeline/builds"))...)
	found = append(found, featuresIn(root, in("specs"))...)
	found = append(found, markdownPlans(root, existing(root, in("tasks.md")))...)
	return append(found, markdownPlans(root, entries(root, in("docs/plans")))...)
}

// plansIn lists the plans of a folder that the user named.
func plansIn(root, dir string) []string {
	if isRidgelineBuild(root, dir) || len(sprintFiles(root, dir)) > 0 {
		return []string{dir}
	}
	found := slices.Concat(usualPlaces(root, dir), buildsIn(root, dir), buildsIn(root, path.Join(dir, "builds")), featuresIn(root, dir),
		existing(root, path.Join(dir, "ralph-prd.json")))
	if len(found) == 0 {
		return markdownPlans(root, entries(root, dir))
	}
	return found
}

func entries(root, dir string) []string {
	list, _ := os.ReadDir(under(root, dir)) // a folder that is not there holds no plan
	paths := make([]string, len(list))
	for i, entry := range list {
		paths[i] = path.Join(dir, entry.Name())
	}
	return paths
}

// sprintFiles lists a folder's sprints in order. A file that only has a sprint's
// number in its name, such as sprint-1-retro.md, counts if it has stories.
func sprintFiles(root, dir string) []string {
	files := slices.DeleteFunc(entries(root, dir), func(file string) bool {
		_, isSprint := sprintNumber(path.Base(file))
		stem := strings.TrimSuffix(file, path.Ext(file))
		return !isSprint || !hasDigit(stem[len(stem)-1:]) && !mayBePlan(root, file)
	})
	slices.SortStableFunc(files, func(a, b string) int {
		m, _ := sprintNumber(path.Base(a))
		n, _ := sprintNumber(path.Base(b))
		return cmp.Compare(m, n)
	})
	return files
}

func buildsIn(root, dir string) []string {
	return slices.DeleteFunc(entries(root, dir), func(build string) bool { return !isRidgelineBuild(root, build) })
}

func featuresIn(root, dir string) []string {
	var found []string
	for _, feature := range entries(root, dir) {
		found = append(found, existing(root, path.Join(feature, "tasks.md"))...)
	}
	return found
}

func markdownPlans(root string, files []string) []string {
	return slices.DeleteFunc(files, func(file string) bool { return !isMarkdown(file) || !mayBePlan(root, file) })
}

// mayBePlan is false only of a file that surely has no stories, so that a broken
// plan is reported and not passed over.
func mayBePlan(root, file string) bool {
	_, doc, err := readMarkdown(root, file)
	if err != nil {
		return !isFolder(root, file)
	}
	for _, b := range doc.Blocks {
		if storyKind(b) != "" {
			return true
		}
	}
	return false
}
