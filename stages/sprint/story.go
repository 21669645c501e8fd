package sprint

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/stages/plan"
)

// StoryOptions name one story.
type StoryOptions struct {
	Dir  string // any folder of the repository; "" for the current one
	Plan string // a file or a folder; "" for the configured or only one
	ID   string
	// From, for [Implement], names a commit with a person's own fix, which takes
	// the place of the agent's.
	From string
}

// Implement takes one story through its gates and onto the sprint branch, with
// fresh attempts. It merges nothing.
func Implement(ctx context.Context, o StoryOptions) (*Result, error) {
	return onStory(ctx, o, func(r *run, story *plan.Story) error { return r.atLimit(r.implement(ctx, story, o.From)) })
}

// onStory runs do, and reports on that one story.
func onStory(ctx context.Context, o StoryOptions, do func(*run, *plan.Story) error) (_ *Result, err error) {
	s, err := openSession(ctx, o.Dir, o.Plan)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	p, story, err := s.find(ctx, o.ID)
	if err != nil {
		return nil, err
	}
	r, err := s.newRun(ctx, p, "")
	if err != nil {
		return nil, err
	}
	err = r.end(ctx, do(r, story))
	r.noteFlaky()

	result := &Result{Receipt: r.receipt}
	var rows []checklist.Row
	r.book.View(func(record *ledger.Record) { rows = result.describe(ctx, record, p, r.done) })
	rows = slices.DeleteFunc(rows, func(row checklist.Row) bool { return row.ID != story.ID || row.State == checklist.Skipped })
	result.Report = checklist.NewReport(append(rows, r.rows...)...)
	result.Summary = story.ID + " is " + string(r.records[story.ID].Status) + r.summary
	if result.Verdict.OK() {
		result.Next = append(result.Next, resumeCommand(ctx, o.Plan))
	}
	return result, err
}

func (r *run) implement(ctx context.Context, story *plan.Story, from string) error {
	if r.done.Has(story.ID) {
		r.summary = " already"
		return nil
	}
	if open, unknown := r.plan.Waiting(story, r.done); !r.ready(story) {
		r.fail("ready", "its dependencies are done", "NOT READY: it waits for "+strings.Join(append(open, unknown...), ", "), "Finish those stories first.")
		return nil
	}
	if err := r.plan.BMAD.CanStart(true); err != nil {
		return err
	}
	if err := r.begin(ctx); err != nil {
		return err
	}
	defer r.showLive(ctx)()
	if from != "" {
		return r.takeFix(ctx, story, from)
	}
	if err := r.hire(); err != nil {
		return err
	}
	r.stories.MaxAttempts = 0 // a person has asked for these
	job := r.job(story)
	r.book.Draft(func(*ledger.Record) { job.Record.Restart() })
	err := r.stories.Run(ctx, job)
	return errors.Join(err, r.noteEnd(job.Record))
}

func (r *run) takeFix(ctx context.Context, story *plan.Story, from string) error {
	if len(story.Verify) == 0 {
		if err := r.hireReviewer(); err != nil {
			return err
		}
	}
	job := r.job(story)
	if err := r.stories.RunFrom(ctx, job, from); err != nil {
		return err
	}
	if job.Record.Status == ledger.Done {
		return r.noteEnd(job.Record)
	}
	r.fail("from", "the fix passes the guards and the gates", job.Record.Last().Error, "Mend that on "+from+", commit, and hand it in again.")
	return nil
}
