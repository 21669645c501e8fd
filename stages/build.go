package stages

import (
	"context"

	"github.com/magefile/mage/mg"

	"github.com/sluice/sluice/stages/sprint"
)

// Build holds the sprint.
type Build mg.Namespace

// Sprint runs the current sprint with the agent, or resumes it.
func (Build) Sprint(ctx context.Context,
	all *bool, // go on with the sprints that remain
	parallel *int, // run up to N stories at once
	allowRed *bool, // start on a red base, which the first story is to mend
	plan *string, // the plan's file or folder
	json *bool, // print one JSON document
	verbose *bool, // show passes and detail too
) error {
	return present(ctx, output(json, verbose), sprint.Run,
		sprint.Options{All: given(all), Parallel: given(parallel), AllowRed: given(allowRed), Plan: given(plan)})
}

// Status shows how far the sprint is, also while it runs.
func (Build) Status(ctx context.Context,
	plan *string, // the plan's file or folder
	json *bool, // print one JSON document
	verbose *bool, // show passes and detail too
) error {
	return present(ctx, output(json, verbose), sprint.Status, sprint.StatusOptions{Plan: given(plan)})
}

// Report writes the sprint as one HTML page: timeline, diffs, errors and receipts.
func (Build) Report(ctx context.Context,
	plan *string, // the plan's file or folder
	json *bool, // print one JSON document
	verbose *bool, // show passes and detail too
) error {
	return present(ctx, output(json, verbose), sprint.Report, sprint.StatusOptions{Plan: given(plan)})
}

// Rollback reverts a story, which reopens it.
func (Build) Rollback(ctx context.Context, id string,
	plan *string, // the plan's file or folder
	json *bool, // print one JSON document
	verbose *bool, // show passes and detail too
) error {
	return presentFor(ctx, "story id", id, output(json, verbose), sprint.Rollback, sprint.StoryOptions{ID: id, Plan: given(plan)})
}
