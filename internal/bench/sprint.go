package bench

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/ledger"
)

// sprintSetup is a sprint whose check and verifications are `true`, so that all
// of its time, beyond the agent's pause, is Sluice's own.
type sprintSetup struct {
	stories, files, parallel int
	pause                    time.Duration
}

// sprint times what Sluice adds to the work of an agent.
func (s *session) sprint(ctx context.Context) error {
	const floor = 6 * time.Second
	var wholes []time.Duration
	for range s.runs(3) {
		whole, _, err := s.timeSprint(ctx, sprintSetup{stories: 12, files: 100, parallel: 4, pause: 2 * time.Second})
		if err != nil {
			return err
		}
		wholes = append(wholes, whole)
	}
	s.heading("12 independent stories at -parallel=4, with an agent that takes 2 s", "Whole sprint", "Floor", "Ratio")
	s.row(middle(wholes).String(), timing{median: floor}.String(), fmt.Sprintf("%.2fx", middle(wholes).median.Seconds()/floor.Seconds()))

	s.heading("Sluice's own cost, with an agent and checks that take no time", "Files", "Stories", "A story, of the first ten", "Of the last ten", "Once for the sprint")
	for _, setup := range []sprintSetup{{stories: 200, files: 100, parallel: 1}, {stories: 20, files: 50_000, parallel: 1}} {
		once, each, err := s.timeSprint(ctx, setup)
		if err != nil {
			return err
		}
		for _, story := range each {
			once -= story
		}
		s.row(fmt.Sprint(setup.files), fmt.Sprint(setup.stories), middle(each[:10]).String(), middle(each[len(each)-10:]).String(), timing{median: once}.String())
	}
	return nil
}

// timeSprint returns the time of a whole sprint, and of each story from the end
// of the one before.
func (s *session) timeSprint(ctx context.Context, setup sprintSetup) (whole time.Duration, each []time.Duration, err error) {
	var plan strings.Builder
	plan.WriteString("# Sprint 1: Benchmark\n")
	for i := range setup.stories {
		fmt.Fprintf(&plan, "\n## STORY-1.%d: Add a file\n**Verify**: `true`\n", i+1)
	}
	agent := `echo done >$SLUICE_STORY`
	if setup.pause > 0 {
		agent = fmt.Sprintf("sleep %g; %s", setup.pause.Seconds(), agent)
	}
	files := map[string]string{
		"sprints/sprint-1.md": plan.String(),
		"pipeline.toml":       fmt.Sprintf("[[check]]\nid = 'nothing'\nrun = 'true'\n[agent]\ncommand = '%s'\n[review]\nenabled = false\n", agent),
	}
	for i := range setup.files {
		files[fmt.Sprintf("src/%d/%d.txt", i/50, i)] = strings.Repeat(fmt.Sprintln("line of file", i), 50)
	}
	dir, err := s.project(ctx, "sprint", files)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = git.RemoveAll(dir) }()
	took, err := contender{dir: dir, args: []string{s.sluice, "build:sprint", fmt.Sprint("-parallel=", setup.parallel)}}.time(ctx)
	if err != nil {
		return 0, nil, err
	}
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return 0, nil, err
	}
	stories := ledger.All(repo)[0].Stories
	from := stories[0].Last().Started
	for _, story := range stories {
		each, from = append(each, story.Last().Ended.Sub(from)), story.Last().Ended
	}
	return took.median, each, nil
}

func middle(samples []time.Duration) timing {
	return timing{median: slices.Sorted(slices.Values(samples))[len(samples)/2]}
}
