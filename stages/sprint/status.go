package sprint

import (
	"context"
	"errors"
	"fmt"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/stages/plan"
)

// StatusOptions say which sprint to look at.
type StatusOptions struct {
	Dir  string // any folder of the repository; "" for the current one
	Plan string // a file or a folder; "" for the configured or only one
}

// Status reports on the current sprint, also while it runs. It is an answer and
// no gate, so an escalated story only warns.
func Status(ctx context.Context, o StatusOptions) (*Result, error) {
	project, err := openProject(ctx, o.Dir, o.Plan)
	if err != nil {
		return nil, err
	}
	index, err := project.current(ctx)
	if err != nil {
		return nil, err
	}
	return project.status(ctx, project.plans[index], o)
}

func (p *project) status(ctx context.Context, sprint *plan.Plan, o StatusOptions) (*Result, error) {
	var rows []checklist.Row
	record, err := ledger.Read(p.repo, sprint.Identity)
	if errors.Is(err, ledger.ErrUnreadable) {
		record = &ledger.Record{}
		rows = append(rows, checklist.Row{ID: "record", Label: "the sprint's record can be read",
			State: checklist.Warned, Detail: err.Error(), Fix: checklist.Fix{ByHand: fault.Fix(err)}})
	} else if err != nil {
		return nil, err
	}
	pl, err := p.locate(ctx, sprint, record, "")
	if err != nil {
		return nil, err
	}
	var running []*ledger.Story
	for _, story := range record.Stories {
		if story.Status == ledger.Running && record.Run.State == ledger.Live {
			running = append(running, story)
		}
	}
	reconcile(record, sprint, pl, attemptsFor(p.config, sprint))
	for _, story := range running {
		if story.Status != ledger.Done {
			story.Status = ledger.Running
		}
	}

	result := &Result{record: record}
	for _, row := range result.describe(ctx, record, sprint, pl.done) {
		if row.State == checklist.Failed {
			row.State = checklist.Warned
		}
		rows = append(rows, row)
	}
	result.Report = checklist.NewReport(rows...)
	result.Summary = sprint.Name + ": " + result.tally()
	switch {
	case record.Run.State == ledger.Live:
		result.Summary += fmt.Sprintf("; live in process %d", record.Run.PID)
		if record.Run.Stage != "" {
			result.Summary += ", at the " + string(record.Run.Stage)
		}
		return result, nil
	case record.Run.State == ledger.Interrupted:
		result.Summary += "; interrupted"
	case pl.unmerged:
		result.Summary += "; " + pl.branch + " is not merged"
	default:
		result.Merge = record.Merge
	}
	if pl.unmerged || len(result.inStatus(ledger.Pending)) > 0 {
		result.Next = append(result.Next, resumeCommand(ctx, o.Plan))
	}
	return result, nil
}

func resumeCommand(ctx context.Context, planPath string) string {
	if planPath == "" {
		return checklist.Command(ctx, "build:sprint")
	}
	return checklist.Command(ctx, "build:sprint", "-plan="+planPath)
}
