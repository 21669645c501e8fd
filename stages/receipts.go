package stages

import (
	"context"

	"github.com/magefile/mage/mg"

	"github.com/sluice/sluice/stages/check"
	"github.com/sluice/sluice/stages/share"
)

// Receipts shares the store through the git remote, and bounds it.
type Receipts mg.Namespace

// Push signs this machine's full-tier passes and adds them to the remote.
func (Receipts) Push(ctx context.Context,
	remote *string, // the git remote, if not origin
	json *bool, // print one JSON document
	verbose *bool, // show passes and detail too
) error {
	return present(ctx, output(json, verbose), share.Push, share.Options{Remote: given(remote)})
}

// Pull takes from the remote the passes that a trusted key has signed.
func (Receipts) Pull(ctx context.Context,
	remote *string, // the git remote, if not origin
	json *bool, // print one JSON document
	verbose *bool, // show passes and detail too
) error {
	return present(ctx, output(json, verbose), share.Pull, share.Options{Remote: given(remote)})
}

// Prune removes the receipts and logs that have not been used for thirty days.
func (Receipts) Prune(ctx context.Context,
	json *bool, // print one JSON document
	verbose *bool, // show passes and detail too
) error {
	return present(ctx, output(json, verbose), check.Prune, check.Options{})
}
