// Package plan reads the plans that people already have into one model, and
// holds the two gates that stand before any agent is paid: readiness, for one
// story, and preflight, for a sprint.
//
// A plan is read whole or not at all. What is not a plan, or could be read in
// two ways, is an error that gives the file, the line and the cause. The only
// bytes of a plan that this package ever changes are its done marks.
package plan

import (
	"path/filepath"
	"strings"
)

// Format names a kind of plan.
type Format string

// The formats that [Load] reads.
const (
	SprintMarkdown Format = "sprint"
	BMADRalph      Format = "bmad-ralph" // sprint Markdown, with that tool's state
	PRD            Format = "prd"
	Ridgeline      Format = "ridgeline"
	SpecKit        Format = "spec-kit"
	Ralphex        Format = "ralphex"
)

// Plan is one sprint's worth of stories. Treat it as read-only.
//
// Its paths are slash-separated and relative to the root of the repository,
// unless the plan lies outside it: then they are absolute.
type Plan struct {
	Format Format
	Path   string   // the file, or a Ridgeline build's folder
	Files  []string // every file that it was read from, which an agent may not change

	// MarkFile is the one file that [Plan.Mark] changes, or "" where the format
	// has no done mark.
	MarkFile string

	// Identity tells this plan from every other, in a few characters that are
	// safe in a file name or a ref. Ticking marks, editing a story and adding
	// stories keep it. The next plan that overwrites the same file gets another.
	Identity string

	Number int    // N in "sprint-N"; 1 where the format has no numbers
	Name   string // short, for reports: "sprint-2", or the name of a build or project
	Theme  string // one line, never empty
	Goal   string

	Branch     string // the plan's own branch name, or ""; it may be the base
	BaseBranch string // the branch that the plan says it starts from, or ""

	Context []string // documents for an agent to read; they exist in the user's tree
	Verify  []string // shell scripts that judge the whole sprint
	LogDir  string   // where logs and escalations go

	// Defaults for settings that pipeline.toml leaves unset; 0 for none.
	Attempts, MaxAttempts int
	BudgetUSD             float64
	SpentUSD              float64 // what the plan's own tool has already spent on it

	// Stories are in the order in which to try them. There is at least one, no
	// id repeats, and the dependencies have no cycle.
	Stories []*Story

	// Earlier holds the sprints before this one, on whose stories these may depend.
	Earlier []*Plan

	// BMAD is bmad-ralph's state, in such a project; otherwise nil.
	BMAD *BMADState

	// Notes say what was read with doubt. They stop nothing.
	Notes []string

	root     string
	byID     map[string]*Story // by folded id
	findings []Finding         // what the reader saw that only preflight judges
}

// Story is one unit of work.
type Story struct {
	ID    string // one line, but otherwise anything: quote it in paths, refs and commands
	Title string // one line

	// Text is all that the plan says of the story, as Markdown. It holds no
	// done mark, so it changes only when someone edits the story.
	Text     string
	Criteria []string

	// DependsOn holds the declared dependencies, or else those that the plan's
	// order implies. An id may belong to an earlier sprint, or to no story at
	// all: see [Plan.Waiting].
	DependsOn []string

	Files  []File   // those that the story says it will touch
	Verify []string // shell scripts that must all pass; the plan's too, where its tool runs those after each story
	Ref    string   // the story of the problem document that this one traces to

	// Marked is the plan's own done mark. Ask [Plan.Done] whether a story is done.
	Marked bool
	// Failed is true where the plan's own tool left the story as failed.
	Failed bool

	Source string // the file that defines it
	Line   int

	group string // its parallel group
	depth int    // the length of the longest chain of this plan's stories that ends in it
}

// File is a path that a story names, with what the story does to it.
type File struct {
	Path   string `json:"path"`
	Action Action `json:"action"`
}

// Action is what a story does to a file.
type Action string

// The actions.
const (
	Create Action = "create"
	Modify Action = "modify"
	Touch  Action = "touch" // the plan does not say which
)

// Story returns the story of this plan with the given id, in any letter case,
// or nil.
func (p *Plan) Story(id string) *Story { return p.byID[strings.ToLower(id)] }

// lookUp finds a story in this plan or else in the nearest earlier one.
func (p *Plan) lookUp(id string) *Story {
	story := p.Story(id)
	for i := len(p.Earlier) - 1; story == nil && i >= 0; i-- {
		story = p.Earlier[i].Story(id)
	}
	return story
}

// under returns the place on disk of one of a plan's paths.
func under(root, path string) string {
	path = filepath.FromSlash(path)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(root, path)
}
