package stages

import (
	"context"

	"github.com/magefile/mage/mg"

	planning "github.com/sluice/sluice/stages/plan"
)

// Plan holds the targets that read and judge a plan.
type Plan mg.Namespace

// Draft has the agent write the next sprint file.
func (Plan) Draft(ctx context.Context,
	goal string,
	plan *string, // the folder of sprints, or the file to write
	json *bool, // print one JSON document
	verbose *bool, // show passes and detail too
) error {
	options := planning.DraftOptions{Plan: given(plan), Goal: goal}
	return presentFor(ctx, "GOAL", goal, output(json, verbose), planning.Draft, options)
}

// Show lists the stories, their dependencies, and what can run side by side.
func (Plan) Show(ctx context.Context,
	plan *string, // the plan's file or folder
	json *bool, // print one JSON document
	verbose *bool, // show passes and detail too
) error {
	return present(ctx, output(json, verbose), planning.Show, planning.Options{Plan: given(plan)})
}

// Ready applies the Definition of Ready to one story, or to all open ones.
func (Plan) Ready(ctx context.Context,
	story *string, // judge only the story with this id
	role *string, // dev, po or all; the default is CK_USER_ROLE, or else dev
	plan *string, // the plan's file or folder
	json *bool, // print one JSON document
	verbose *bool, // show passes and detail too
) error {
	options := planning.ReadyOptions{Plan: given(plan), Story: given(story), Role: planning.Role(given(role))}
	return present(ctx, output(json, verbose), planning.Ready, options)
}

// Preflight says whether a sprint would hang or waste money.
func (Plan) Preflight(ctx context.Context,
	plan *string, // the plan's file or folder
	json *bool, // print one JSON document
	verbose *bool, // show passes and detail too
) error {
	return present(ctx, output(json, verbose), planning.Preflight, planning.PreflightOptions{Plan: given(plan)})
}
