package workspace

import "context"

// SetUp runs a setup that could not be given to the pool, since it is the
// checked-out tree that names it, or says whether it is needed.
func (w *Workspace) SetUp(ctx context.Context, setup Setup) error {
	w.setup = setup
	return w.Sweep(ctx)
}
