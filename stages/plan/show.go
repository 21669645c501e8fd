package plan

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/phrase"
)

// ShowResult is a sprint as Sluice understands it.
type ShowResult struct {
	checklist.Report
	Path    string       `json:"plan"`
	Format  Format       `json:"format"`
	Sprint  int          `json:"sprint"`
	Theme   string       `json:"theme"`
	Goal    string       `json:"goal"`
	Verify  []string     `json:"verify"`
	Stories []ShownStory `json:"stories"`
	// Waves and CriticalPath hold ids: see [Plan.Waves] and [Plan.CriticalPath].
	Waves        [][]string `json:"waves"`
	CriticalPath []string   `json:"criticalPath"`
	Sprints      []string   `json:"sprints"` // every file of its folder, in order
}

// ShownStory is a [Story] with its progress.
type ShownStory struct {
	ID        string   `json:"id"`
	Title     string   `json:"title"`
	Done      bool     `json:"done"`
	DependsOn []string `json:"dependsOn"`
	Criteria  []string `json:"criteria"`
	Files     []File   `json:"files"`
	Verify    []string `json:"verify"`
	Wave      int      `json:"wave"` // from 1
}

// Show describes the current sprint: its stories, their dependencies, and what
// can run side by side.
func Show(ctx context.Context, o Options) (*ShowResult, error) {
	started := time.Now()
	s, err := o.survey(ctx)
	if err != nil {
		return nil, err
	}
	r := &ShowResult{
		Path: s.Path, Format: s.Format, Sprint: s.Number, Theme: s.Theme, Goal: s.Goal, Verify: orEmpty(s.Verify),
		CriticalPath: idsOf(s.CriticalPath()), Stories: make([]ShownStory, len(s.Stories)),
	}
	for _, sprint := range s.sprints {
		r.Sprints = append(r.Sprints, sprint.Path)
	}
	for _, wave := range s.Waves() {
		r.Waves = append(r.Waves, idsOf(wave))
	}
	for i, story := range s.Stories {
		r.Stories[i] = ShownStory{
			ID: story.ID, Title: story.Title, Done: s.done.Has(story.ID), DependsOn: story.DependsOn, Wave: story.depth,
			Criteria: orEmpty(story.Criteria), Files: orEmpty(story.Files), Verify: orEmpty(story.Verify),
		}
	}

	open := s.Open(s.done)
	row := checklist.Row{ID: "plan", Label: "the plan reads without doubt", State: checklist.Passed}
	if doubts := slices.Concat(s.unknownDependencies(open).Evidence, s.Notes); len(doubts) > 0 {
		row.State, row.Detail, row.Fix.ByHand = checklist.Warned, phrase.Abridge(doubts, "\n", 20), "Edit the plan, if that is not what it means."
	}
	r.Report = checklist.NewReport(row)
	r.Summary = fmt.Sprintf("%s: %s, %d done, in %s", s.Path, phrase.Count(len(s.Stories), "story"), len(s.Stories)-len(open), phrase.Count(len(r.Waves), "wave"))
	if len(open) > 0 {
		r.Next = append(r.Next, o.command(ctx, "plan:preflight"))
	}
	r.DurationMS = time.Since(started).Milliseconds()
	return r, nil
}

// orEmpty keeps null out of JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// WriteText lists the stories wave by wave; verbose adds their criteria, files
// and verification.
func (r *ShowResult) WriteText(w io.Writer, verbose bool) {
	if len(r.Stories) == 0 {
		return
	}
	fmt.Fprintf(w, "Sprint %d: %s (%s format)\n", r.Sprint, r.Theme, r.Format)
	width := 0
	waves := make([][]*ShownStory, len(r.Waves))
	for i := range r.Stories {
		s := &r.Stories[i]
		width, waves[s.Wave-1] = max(width, min(len(s.ID), 40)), append(waves[s.Wave-1], s)
	}
	for i, wave := range waves {
		fmt.Fprintf(w, "\nWave %d\n", i+1)
		for _, s := range wave {
			s.writeText(w, width, verbose)
		}
	}
	fmt.Fprintf(w, "\nCritical path, %s: %s\n", phrase.Count(len(r.CriticalPath), "story"), phrase.Abridge(r.CriticalPath, " -> ", 30))
	if len(r.Verify) > 0 {
		fmt.Fprintf(w, "Sprint verification: %s\n", indented(strings.Join(r.Verify, "\n"), "    "))
	}
	if len(r.Sprints) > 1 {
		fmt.Fprintf(w, "Sprints, each shown with -plan: %s\n", phrase.Abridge(r.Sprints, ", ", 20))
	}
}

func (s *ShownStory) writeText(w io.Writer, width int, verbose bool) {
	state, after := "open", ""
	if s.Done {
		state = "done"
	}
	if len(s.DependsOn) > 0 {
		after = "  (after " + phrase.Abridge(s.DependsOn, ", ", 6) + ")"
	}
	fmt.Fprintf(w, "  %s  %-*s  %s%s\n", state, width, s.ID, headline(s.Title), after)
	if !verbose {
		return
	}
	const margin = "        "
	for _, criterion := range s.Criteria {
		fmt.Fprintf(w, "%s- %s\n", margin, oneLine(criterion))
	}
	for _, file := range s.Files {
		fmt.Fprintf(w, "%s%s %s\n", margin, file.Action, file.Path)
	}
	for _, script := range s.Verify {
		fmt.Fprintf(w, "%s$ %s\n", margin, indented(script, margin+"  "))
	}
}

func indented(lines, margin string) string { return strings.ReplaceAll(lines, "\n", "\n"+margin) }
