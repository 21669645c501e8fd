package implement

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/testdiff"
	"github.com/sluice/sluice/stages/check"
)

// judge takes the attempt's tree, which is in the workspace, through the guards
// and the gates and onto the branch. All that can be decided on the story's own
// base is decided before it takes its turn to land.
func (t *trial) judge(ctx context.Context) error {
	if err := t.enter(ledger.StageGuards); err != nil {
		return err
	}
	if err := t.ws.AsCloned(ctx, t.changes); err != nil {
		return err
	}
	weakened, err := t.guard(ctx)
	if err != nil {
		return err
	}
	tree, err := t.mark(ctx, t.entry.Base, t.tree)
	if err != nil {
		return err
	}
	for _, stage := range []ledger.Stage{ledger.StageLight, ledger.StageVerify} {
		if err := t.gate(ctx, stage); err != nil {
			return err
		}
	}
	if err := t.secondOpinions(ctx, tree, weakened); err != nil {
		return err
	}
	return t.land(ctx, tree)
}

// secondOpinions are those that only a tree with a full receipt is worth.
func (t *trial) secondOpinions(ctx context.Context, tree string, weakened []testdiff.Finding) error {
	otherTests := t.stoppedOtherTests(weakened)
	needsReview := len(t.job.Verify) == 0 && !t.job.Record.Fix && t.Judge != nil && t.entry.Approved != tree
	if len(otherTests) == 0 && !needsReview {
		return nil
	}
	if err := t.full(ctx, t.entry.Base, tree); err != nil {
		return err
	}
	if err := t.guardOtherTests(ctx, tree, otherTests); err != nil || !needsReview {
		return err
	}
	if err := t.enter(ledger.StageReview); err != nil {
		return err
	}
	objection, err := t.Judge(ctx, t.ws, t.job.Story, t.entry.Base, tree, &t.entry.Spend)
	if err = errors.Join(err, t.checkBranches(ctx, t.entry.Base)); err != nil {
		return err
	}
	if objection != "" {
		return reject("the reviewer did not approve the story's criteria\n%s", objection)
	}
	return t.Book.Update(func(*ledger.Record) { t.entry.Approved = tree })
}

// full runs the full tier on exactly tree, whatever earlier gates left behind.
func (t *trial) full(ctx context.Context, head, tree string) error {
	if err := t.ws.Checkout(ctx, head, tree); err != nil {
		return err
	}
	return t.gate(ctx, ledger.StageFull)
}

// gate runs one gate on the workspace as it is.
func (t *trial) gate(ctx context.Context, stage ledger.Stage) error {
	if stage == ledger.StageVerify && len(t.job.Verify) == 0 {
		return nil
	}
	if err := t.enter(stage); err != nil {
		return err
	}
	result, err := t.check(ctx, stage, string(stage))
	if err != nil {
		return err
	}
	t.NoteFlaky(result.Flaky...)
	if stage != ledger.StageFull {
		return nil
	}
	return t.Book.Update(func(*ledger.Record) { t.entry.Receipt = result.Receipt })
}

func (t *trial) check(ctx context.Context, stage ledger.Stage, logs string) (result *check.Result, err error) {
	options := check.Options{Dir: t.ws.Root, Swept: true, Config: t.Config, WBS: t.job.ID, LogDir: filepath.Join(t.logDir(), logs)}
	name := "the " + string(stage) + " tier"
	switch ctx := checklist.Quiet(ctx); stage {
	case ledger.StageLight:
		result, err = check.Light(ctx, options)
	case ledger.StageVerify:
		name = "the story's verification"
		result, err = check.Verify(ctx, options, t.job.Text, t.job.Verify)
	default:
		result, err = check.Full(ctx, options)
	}
	failure, err := Failure(ctx, name, result, err)
	if failure != "" {
		return nil, reject("%s", failure)
	}
	return result, err
}

// Failure reads what a gate returned. It gives the text for an agent where the
// content failed, and an error where the gate could not judge it.
func Failure(ctx context.Context, gate string, result *check.Result, err error) (string, error) {
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case fault.Code(err) == fault.ExitUsage: // the tree lacks what the checks need
		return fmt.Sprintf("%s cannot run on this tree: %v", gate, err), nil
	case err != nil:
		return "", err
	case result.Verdict.OK():
		return "", nil
	}
	var ids []string
	var details strings.Builder
	for _, row := range result.Rows {
		if row.State == result.Verdict {
			ids = append(ids, row.ID)
			fmt.Fprintf(&details, "\n\n%s: %s", row.ID, Excerpt(row.Detail, maxErrorBytes/2))
		}
	}
	if result.Verdict == checklist.Errored {
		return "", fault.Broke("%s could not run: %s%s", gate, strings.Join(ids, ", "), &details).
			WithFix("Mend that and run the sprint again: the work is kept, and no attempt was charged. " +
				"If the work itself is the cause, implement:story starts the story afresh.")
	}
	return fmt.Sprintf("%s failed: %s%s", gate, strings.Join(ids, ", "), &details), nil
}

// unchanged rejects a turn that left the tree as it found it. That is also the
// moment to learn, at no cost in money, whether the last failure was a flake.
func (t *trial) unchanged(ctx context.Context, previous *ledger.Attempt, said string) error {
	if previous == nil || len(t.changes) == 0 {
		return reject("%s\nThe agent said: %q", changedNothing, Excerpt(strings.TrimSpace(said), maxErrorBytes/12))
	}
	stage := previous.Stage
	if previous.Base == t.entry.Base && (stage == ledger.StageLight || stage == ledger.StageVerify || stage == ledger.StageFull) {
		if t.ws.Sweep(ctx) == nil {
			if _, err := t.check(ctx, stage, "again"); err == nil {
				flake := fmt.Sprintf("%s of %s", stage, t.job.ID)
				t.NoteFlaky(flake)
				return reject("%s, yet the %s gate passes now: it is flaky\n%s", changedNothing, stage, previous.Error)
			}
		}
	}
	if strings.HasPrefix(previous.Error, changedNothing) {
		return reject("%s", previous.Error)
	}
	return reject("%s, %s\n%s", changedNothing, errorStands, previous.Error)
}
