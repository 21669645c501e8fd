package implement

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/proc"
)

// land puts tree, which has passed all but the full tier on the attempt's base,
// on the branch.
func (t *trial) land(ctx context.Context, tree string) error {
	base := t.entry.Base
	moved, err := t.landInTurn(ctx, tree)
	refused := asRejection(err)
	if !moved || refused == nil || t.entry.Stage == ledger.StageCommit {
		return err
	}
	// The story is to blame only if it fails without the others too.
	if !refused.conflict {
		if err := t.full(ctx, base, tree); err != nil {
			return err
		}
		refused.text = "together with the stories that landed meanwhile, " + refused.text
	}
	return &rejection{text: refused.text, conflict: true}
}

func (t *trial) landInTurn(ctx context.Context, tree string) (moved bool, err error) {
	defer t.takeTurn()()
	tip := t.Branch.Tip()
	if moved = tip.ID != t.entry.Base; moved {
		if tree, err = t.rebase(ctx, tip); err != nil {
			return moved, err
		}
	}
	if err := t.full(ctx, tip.ID, tree); err != nil {
		return moved, err
	}
	commit, err := t.commit(ctx, tip.ID, tree)
	if err != nil {
		return moved, err
	}
	// This comes first, for the run that finds the commit after a kill.
	err = t.Book.Update(func(*ledger.Record) {
		t.job.Record.Commit, t.job.Record.Unverified = commit.ID, len(t.job.Verify) == 0 && t.Judge == nil && !t.job.Record.Fix
	})
	if err != nil {
		return moved, err
	}
	return moved, t.Branch.Advance(ctx, commit)
}

// rebase carries the work over to tip and verifies it there.
func (t *trial) rebase(ctx context.Context, tip git.Commit) (string, error) {
	merged, err := t.replay(ctx, tip, t.entry)
	if err != nil {
		return "", err
	}
	if len(merged.Conflicts) > 0 {
		text, err := t.describeConflict(ctx, t.entry, merged.Conflicts)
		if err != nil {
			return "", err
		}
		return "", &rejection{text: text, conflict: true}
	}
	if err := t.ws.Checkout(ctx, tip.ID, merged.Tree); err != nil {
		return "", err
	}
	tree, err := t.mark(ctx, tip.ID, merged.Tree)
	if err != nil {
		return "", err
	}
	return tree, t.gate(ctx, ledger.StageVerify)
}

// replay returns an attempt's work as it would be on tip.
func (w *worker) replay(ctx context.Context, tip git.Commit, attempt *ledger.Attempt) (git.Merged, error) {
	if attempt.Base == tip.ID {
		commit, err := w.Repo.ReadCommit(ctx, attempt.Commit)
		return git.Merged{Tree: commit.Tree}, err
	}
	return w.ws.Combine(ctx, tip.ID, (*git.Worktree).Pick, attempt.Commit)
}

func (w *worker) describeConflict(ctx context.Context, attempt *ledger.Attempt, files []string) (string, error) {
	files = files[:min(len(files), maxListedChanges)]
	patch, _, err := w.Repo.Patch(ctx, attempt.Base, attempt.Commit, maxErrorBytes/2, files...)
	return fmt.Sprintf("the work conflicts with what has landed on %s meanwhile, in %s\n"+
		"Those files are as the branch has them now. Keep that, and make this story's change again. It was (all of it is in %s):\n\n%s",
		w.Branch.Name, strings.Join(files, ", "), attempt.Ref, patch), err
}

// commit returns a commit on parent that holds a verified tree: the one given,
// or what a hook made of it once that has passed the gates too.
func (t *trial) commit(ctx context.Context, parent, tree string) (git.Commit, error) {
	if err := t.enter(ledger.StageCommit); err != nil {
		return git.Commit{}, err
	}
	if !t.Config.Sprint.Hooks {
		return t.commitDirectly(ctx, parent, tree)
	}
	hooks, err := t.Repo.HooksDir(ctx)
	if err != nil {
		return git.Commit{}, err
	}
	if hooks == "" { // git commit would only cost a pass over the tree
		return t.commitDirectly(ctx, parent, tree)
	}
	made, err := t.commitThroughHooks(ctx, hooks, parent, tree)
	if err != nil {
		return git.Commit{}, err
	}
	if made.Tree == tree && slices.Equal(made.Parents, []string{parent}) && keeps(made.Message, t.job.Message) {
		return made, nil
	}
	if made.Tree != tree {
		if err := t.judgeRewrite(ctx, parent, tree, made.Tree); err != nil {
			return git.Commit{}, err
		}
	}
	return t.commitDirectly(ctx, parent, made.Tree)
}

func (t *trial) commitDirectly(ctx context.Context, parent, tree string) (git.Commit, error) {
	id, err := t.Repo.CommitTree(ctx, tree, t.job.Message, parent)
	if err != nil {
		return git.Commit{}, fault.Broke("git cannot commit: %w", err).WithFix("Mend that and run the same command again. The work is kept.")
	}
	return git.Commit{ID: id, Tree: tree, Message: t.job.Message}, nil
}

// keeps reports whether a message that hooks have seen still has our subject,
// and our trailer in its last paragraph.
func keeps(message, ours string) bool {
	lastParagraph := func(text string) string {
		text = strings.TrimSpace(text)
		return text[max(strings.LastIndex(text, "\n\n"), 0):] + "\n"
	}
	return firstLine(message) == firstLine(ours) && strings.Contains(lastParagraph(message), strings.TrimPrefix(lastParagraph(ours), "\n"))
}

func (t *trial) commitThroughHooks(ctx context.Context, hooks, parent, tree string) (git.Commit, error) {
	if !t.ws.IndexIntact() || !t.ws.IsAt(parent) {
		if err := t.ws.Checkout(ctx, parent, tree); err != nil {
			return git.Commit{}, err
		}
	}
	log, err := proc.AppendLog(filepath.Join(t.logDir(), "commit.log"))
	if err != nil {
		return git.Commit{}, err
	}
	defer log.Close()
	tail := &proc.Tail{Max: maxErrorBytes / 2}
	refusal := t.ws.CommitThroughHooks(ctx, hooks, t.job.Message, io.MultiWriter(log, tail))
	if refusal == nil {
		return t.ws.ReadCommit(ctx, "HEAD")
	}
	// A commit that fails without the hooks too is not the work's fault.
	if _, err := t.commitDirectly(ctx, parent, tree); err != nil {
		return git.Commit{}, err
	}
	return git.Commit{}, reject("a git hook rejected the commit (%v)\n%s\nlog: %s", refusal, strings.TrimSpace(proc.Plain(tail.String())), log.Name())
}

// judgeRewrite holds what a hook made of the verified tree to the same gates.
func (t *trial) judgeRewrite(ctx context.Context, parent, verified, rewritten string) error {
	changes, err := t.Repo.TreeChanges(ctx, verified, rewritten)
	if err != nil {
		return err
	}
	// A formatter may well tidy the done mark that Sluice wrote.
	changes = slices.DeleteFunc(changes, func(c git.TreeChange) bool { return c.Path == t.Plan.MarkFile })
	err = t.guardFiles(ctx, changes)
	if err == nil {
		err = t.ws.Checkout(ctx, parent, rewritten)
	}
	if err == nil {
		err = t.gate(ctx, ledger.StageVerify)
	}
	if err == nil {
		err = t.full(ctx, parent, rewritten)
	}
	if refused := asRejection(err); refused != nil {
		err = reject("a git hook rewrote the commit, and then %s", refused.text)
	}
	return errors.Join(err, t.enter(ledger.StageCommit))
}
