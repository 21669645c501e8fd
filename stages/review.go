package stages

import (
	"context"

	"github.com/magefile/mage/mg"

	"github.com/sluice/sluice/stages/review"
)

// Review holds the verdict on a verified change.
type Review mg.Namespace

// Changes reviews what differs from the base, once it has a full receipt.
func (Review) Changes(ctx context.Context,
	base *string, // review what changed since the merge base with this ref
	plan *string, // the plan's file or folder
	json *bool, // print one JSON document
	verbose *bool, // show passes and detail too
) error {
	return present(ctx, output(json, verbose), review.Changes, review.Options{Base: given(base), Plan: given(plan)})
}
