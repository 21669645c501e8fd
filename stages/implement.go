package stages

import (
	"context"

	"github.com/magefile/mage/mg"

	"github.com/sluice/sluice/stages/sprint"
)

// Implement holds the work on one story.
type Implement mg.Namespace

// Story takes one story through its gates and onto the sprint branch, with fresh attempts.
func (Implement) Story(ctx context.Context, id string,
	from *string, // take the fix at this ref in place of the agent's
	plan *string, // the plan's file or folder
	json *bool, // print one JSON document
	verbose *bool, // show passes and detail too
) error {
	return presentFor(ctx, "story id", id, output(json, verbose), sprint.Implement, sprint.StoryOptions{ID: id, From: given(from), Plan: given(plan)})
}
