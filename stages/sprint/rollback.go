package sprint

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/stages/plan"
)

const rollbackLabel = "the story is reverted"

// Rollback reverts a story's commit, which reopens the story: on the sprint
// branch, and on the base if the story was merged. The revert must pass the full
// tier like any other commit.
func Rollback(ctx context.Context, o StoryOptions) (*Result, error) {
	return onStory(ctx, o, func(r *run, story *plan.Story) error { return r.rollback(ctx, story) })
}

func (r *run) rollback(ctx context.Context, story *plan.Story) error {
	commit := r.done[story.ID]
	if err := r.canRevert(ctx, story, commit); err != nil {
		return err
	}
	merged, err := r.repo.IsAncestor(ctx, commit, r.from)
	if err = errors.Join(err, r.begin(ctx)); err != nil {
		return err
	}
	onBranch, err := r.revert(ctx, story, commit, r.tip.ID)
	if err != nil || onBranch.ID == "" {
		return err
	}
	places := r.branch
	if merged && r.config.Sprint.Merge {
		onBase := onBranch
		if r.unmerged {
			if onBase, err = r.revert(ctx, story, commit, r.from); err != nil || onBase.ID == "" {
				return err
			}
		}
		if err := r.repo.FastForward(ctx, r.base, onBase.ID, r.from); err != nil {
			r.fail("rollback", rollbackLabel, fmt.Sprintf("git would not move %s: %v", r.base, err), "Commit or move what is in the way, then roll back again.")
			return nil
		}
		places += " and " + r.base
	}
	if err := r.stories.Branch.Advance(ctx, onBranch); err != nil {
		return err
	}
	delete(r.done, story.ID)
	r.summary = " again: reverted on " + places
	r.pass("rollback", rollbackLabel, fmt.Sprintf("%.12s reverts %.12s", onBranch.ID, commit))
	if r.plan.BMAD != nil || story.Marked && merged && r.config.Sprint.Merge {
		err = r.markInPlace(story.ID, false)
	}
	_, reopenErr := r.plan.BMAD.Reopened(r.repo.Root)
	return errors.Join(err, reopenErr, r.book.Update(func(*ledger.Record) { r.records[story.ID].Restart() }))
}

func (r *run) canRevert(ctx context.Context, story *plan.Story, commit string) error {
	if !r.done.Has(story.ID) {
		return fault.Usage("%s is not done, so there is nothing to revert", story.ID).WithFix("build:status lists the done stories.")
	}
	if commit == "" {
		return fault.Usage("%s is marked done in the plan, but no commit is tied to it", story.ID).
			WithFix("Revert its work with git, and clear its mark in %s.", r.plan.MarkFile)
	}
	var dependants []string
	for _, p := range r.plans[slices.Index(r.plans, r.plan):] {
		done, err := p.Done(ctx, r.repo, r.tip.ID)
		if err != nil {
			return err
		}
		for _, other := range p.Stories {
			if other != story && done[other.ID] == commit {
				return fault.Usage("%s shares the commit %.12s with %s", story.ID, commit, other.ID).WithFix("Take its work out by hand.")
			}
			if done.Has(other.ID) && slices.Contains(other.DependsOn, story.ID) {
				dependants = append(dependants, other.ID)
			}
		}
	}
	if len(dependants) > 0 {
		return fault.Usage("done stories depend on %s: %s", story.ID, strings.Join(dependants, ", ")).
			WithFix("Roll those back first, or run `git revert %.12s` yourself.", commit)
	}
	return nil
}

// revert returns a verified commit on head that undoes the story's, or the zero
// commit and a failed row.
func (r *run) revert(ctx context.Context, story *plan.Story, commit, head string) (git.Commit, error) {
	reverted, err := r.combine(ctx, head, (*git.Worktree).Revert, commit, map[string]bool{story.ID: false})
	if err != nil {
		return git.Commit{}, err
	}
	failure := "it conflicts with later changes to " + strings.Join(reverted.Conflicts, ", ")
	if len(reverted.Conflicts) == 0 {
		if failure, err = r.verify(ctx, head, reverted.Tree, nil, "rollback"); err != nil {
			return git.Commit{}, err
		}
	}
	if failure != "" {
		r.fail("rollback", rollbackLabel, "the revert was not made, since "+failure,
			fmt.Sprintf("Run `git revert %.12s` yourself and mend what breaks. Git's own message reopens the story.", commit))
		return git.Commit{}, nil
	}
	original, err := r.repo.ReadCommit(ctx, commit)
	if err != nil {
		return git.Commit{}, err
	}
	subject, _, _ := strings.Cut(original.Message, "\n")
	revert := git.Commit{Tree: reverted.Tree, Message: "Revert \"" + subject + "\"\n\nThis reverts commit " + commit + ".\n"}
	revert.ID, err = r.repo.CommitTree(ctx, revert.Tree, revert.Message, head)
	return revert, err
}
