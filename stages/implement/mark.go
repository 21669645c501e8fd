package implement

import "context"

// mark returns tree, which is in the workspace, with the story's done mark. So
// the gates judge the plan as the commit will hold it.
func (t *trial) mark(ctx context.Context, head, tree string) (string, error) {
	if !t.MarkInCommits || t.job.Record.Fix {
		return tree, nil
	}
	if changed, err := t.Plan.Mark(t.ws.Root, t.job.ID, true); err != nil || !changed {
		return tree, err
	}
	return t.ws.Capture(ctx, head)
}
