package stages

import (
	"context"

	"github.com/magefile/mage/mg"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/stages/check"
	"github.com/sluice/sluice/stages/pipeline"
)

// Check holds the light and the full tier.
type Check mg.Namespace

// Light checks what changed since HEAD, untracked files included.
func (Check) Light(ctx context.Context,
	base *string, // check what changed since the merge base with this ref
	staged *bool, // check the staged tree
	soft *bool, // exit 0 on a failed verdict
	json *bool, // print one JSON document
	verbose *bool, // show passes and detail too
) error {
	return present(ctx, softOutput(soft, json, verbose), pipeline.Published("check:light", check.Light),
		check.Options{Base: given(base), Staged: given(staged)})
}

// Full runs every check, or answers from a receipt where one holds.
func (Check) Full(ctx context.Context,
	force *bool, // reuse nothing
	shard *string, // run part I of N, as I/N
	soft *bool, // exit 0 on a failed verdict
	json *bool, // print one JSON document
	verbose *bool, // show passes and detail too
) error {
	return present(ctx, softOutput(soft, json, verbose), pipeline.Published("check:full", check.Full),
		check.Options{Force: given(force), Shard: given(shard)})
}

// Recheck fails at once on content that already failed, else runs light, then full.
func (Check) Recheck(ctx context.Context,
	soft *bool, // exit 0 on a failed verdict
	json *bool, // print one JSON document
	verbose *bool, // show passes and detail too
) error {
	return present(ctx, softOutput(soft, json, verbose), pipeline.Published("check:recheck", check.Recheck),
		check.Options{})
}

// Status says whether the receipt may be reused, and if not, what changed.
func (Check) Status(ctx context.Context,
	soft *bool, // exit 0 on a failed verdict
	json *bool, // print one JSON document
	verbose *bool, // show passes and detail too
) error {
	return present(ctx, softOutput(soft, json, verbose), check.Status, check.Options{})
}

func softOutput(soft, json, verbose *bool) checklist.Output {
	out := output(json, verbose)
	out.Soft = given(soft)
	return out
}
