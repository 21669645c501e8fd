package sprint

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/markdown"
	"github.com/sluice/sluice/internal/workspace"
	"github.com/sluice/sluice/stages/check"
	"github.com/sluice/sluice/stages/implement"
	"github.com/sluice/sluice/stages/plan"
	"github.com/sluice/sluice/stages/review"
)

// maxRounds bounds the fixes for one gate, over all restarts.
const maxRounds = 3

// mend gives an objection to the agent as a story, and reports whether a fix landed.
func (r *run) mend(ctx context.Context, subject review.Subject, o objection) (bool, error) {
	if o.text == "" {
		return false, nil
	}
	record, err := r.round(subject.Base, o.stage)
	if err != nil || record == nil || record.Status == ledger.Escalated {
		return false, err
	}
	job := implement.Job{
		Story:   &plan.Story{ID: record.ID, Title: record.Title},
		Record:  record,
		Message: fmt.Sprintf("fix(sprint-%d): %s\n\nSluice-Fix: %s\n", r.plan.Number, record.Title, record.ID),
	}
	job.Text = "The stories of this sprint are implemented, but it cannot be merged. Mend this:\n\n" + markdown.CodeBlock("text", o.text)
	for _, story := range subject.Stories {
		job.Text += "\n\nIt must keep to " + story.ID + ": " + story.Title + "\n" + markdown.List(story.Criteria)
		// The objection's own words license nothing: they name the very test that fails.
		if o.stage == ledger.StageReview {
			job.Licence += implement.Licence(story) + "\n"
		}
	}
	if job.Verify, err = r.mustStillPass(ctx, subject.Stories); err != nil {
		return false, err
	}
	err = r.stories.Run(ctx, job)
	return record.Status == ledger.Done, err
}

// round returns the record of the fix for the branch's tip, or nil where the
// rounds since the last merge are used up.
func (r *run) round(since string, stage ledger.Stage) (fix *ledger.Story, err error) {
	series := fmt.Sprintf("%s %s ", stage, since)
	digest := series + r.head().ID
	err = r.book.Update(func(record *ledger.Record) {
		rounds, all := 0, 0
		for _, story := range record.Stories {
			if story.Digest == digest && story.Status != ledger.Done {
				fix = story
				return
			}
			if strings.HasPrefix(story.Digest, series) {
				rounds++
			}
			if story.Fix {
				all++
			}
		}
		if rounds < maxRounds {
			fix = &ledger.Story{
				ID: fmt.Sprintf("sluice-fix-%d", all+1), Title: fmt.Sprintf("pass the sprint's %s, round %d", stage, rounds+1),
				Fix: true, Digest: digest, Status: ledger.Pending,
			}
			record.Stories = append(record.Stories, fix)
		}
	})
	return fix, err
}

// mustStillPass returns the sprint's verification, and those of its stories that
// a later story has not made obsolete. A fix may not undo a done story.
func (r *run) mustStillPass(ctx context.Context, stories []*plan.Story) ([]string, error) {
	commands, tried := slices.Clone(r.plan.Verify), slices.Clone(r.plan.Verify)
	tip := r.head()
	for _, story := range stories {
		for _, command := range story.Verify {
			if slices.Contains(tried, command) {
				continue
			}
			tried = append(tried, command)
			err := r.pool.With(ctx, tip.ID, tip.Tree, func(ws *workspace.Workspace) error {
				result, err := check.Verify(checklist.Quiet(ctx), r.checkOptions(ws, "stories"), story.Text, []string{command})
				if err == nil && result.Verdict.OK() {
					commands = append(commands, command)
				}
				return err
			})
			if err != nil {
				return nil, err
			}
		}
	}
	return commands, nil
}
