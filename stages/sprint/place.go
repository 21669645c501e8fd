package sprint

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/stages/plan"
	"github.com/sluice/sluice/stages/review"
)

// place is where a sprint stands in git. Finding it changes nothing.
type place struct {
	base, branch string
	from         string     // the base's commit, or that of the sprint that this one is stacked on
	at           string     // the branch's commit; "" if there is no branch yet
	unmerged     bool       // the branch has commits that from lacks
	tip          git.Commit // where work goes on: at if unmerged, else from
	done         plan.Done  // at tip
}

func (p *project) locate(ctx context.Context, sprint *plan.Plan, record *ledger.Record, stackedOn string) (pl place, err error) {
	if pl.base, err = p.baseOf(ctx, sprint, record); err != nil {
		return pl, err
	}
	if pl.from, err = p.repo.Resolve(ctx, cmp.Or(stackedOn, "refs/heads/"+pl.base)); err != nil {
		return pl, err
	}
	if pl.from == "" {
		return pl, fault.Usage("the base branch, %s, has no commit", pl.base).WithFix("Commit to it first: a sprint starts from what is committed.")
	}
	// A branch that holds other work is left alone, and the plan gets its own.
	preferred := p.branchName(ctx, sprint, pl.base)
	own := preferred + "-" + ledger.Key(sprint.Identity)[:6]
	if pl.branch = preferred; record.Branch == own || preferred == pl.base {
		pl.branch = own
	}
	if err := p.inspect(ctx, &pl); err != nil {
		return pl, err
	}
	if pl.unmerged && pl.branch != own && !p.owns(ctx, sprint, pl) {
		pl.branch = own
		if err := p.inspect(ctx, &pl); err != nil {
			return pl, err
		}
	}
	tip := pl.from
	if pl.unmerged {
		tip = pl.at
	}
	if pl.tip, err = p.repo.ReadCommit(ctx, tip); err != nil {
		return pl, err
	}
	pl.done, err = sprint.Done(ctx, p.repo, tip)
	return pl, err
}

// baseOf prefers the plan's word, then the base of a sprint that is under way,
// and then the branch that the user is on.
func (p *project) baseOf(ctx context.Context, sprint *plan.Plan, record *ledger.Record) (string, error) {
	if sprint.BaseBranch != "" {
		return sprint.BaseBranch, nil
	}
	here, err := p.repo.Branch(ctx)
	if err != nil || here == record.Base && here != "" {
		return here, err
	}
	if record.Base != "" {
		earlier := place{branch: record.Branch}
		if earlier.from, err = p.repo.Resolve(ctx, "refs/heads/"+record.Base); err == nil && earlier.from != "" {
			err = p.inspect(ctx, &earlier)
		}
		if err != nil || earlier.unmerged || earlier.from != "" && (here == "" || here == record.Branch) {
			return record.Base, err
		}
	}
	if here == "" {
		return "", fault.Usage("HEAD is detached, so a sprint has no branch to merge into").WithFix("Switch to a branch: `git switch -c NAME`.")
	}
	return here, nil
}

func (p *project) branchName(ctx context.Context, sprint *plan.Plan, base string) string {
	// Stories never go straight onto a trunk, whichever branch the user is on.
	if name := sprint.Branch; !slices.Contains([]string{"", base, "main", "master", "HEAD"}, name) && !strings.HasPrefix(name, "-") {
		if _, err := p.repo.Run(ctx, "check-ref-format", "refs/heads/"+name); err == nil {
			return name
		}
	}
	return fmt.Sprintf("sprint/%d", sprint.Number)
}

func (p *project) inspect(ctx context.Context, pl *place) (err error) {
	pl.unmerged = false
	if pl.at, err = p.repo.Resolve(ctx, "refs/heads/"+pl.branch); err != nil || pl.at == "" {
		return err
	}
	merged, err := p.repo.IsAncestor(ctx, pl.at, pl.from)
	pl.unmerged = !merged
	return err
}

// owns reports whether the unmerged work on a branch is this plan's.
func (p *project) owns(ctx context.Context, sprint *plan.Plan, pl place) bool {
	for _, record := range ledger.All(p.repo) {
		if record.Branch == pl.branch {
			if record.Plan == sprint.Identity {
				return true
			}
			finished, _ := review.Finished(ctx, p.repo, sprint, pl.from, pl.at)
			return len(finished) > 0
		}
	}
	finished, _ := review.Finished(ctx, p.repo, sprint, pl.from, pl.at)
	return len(finished) > 0 || pl.branch == sprint.Branch
}

// claim makes the branch exist at the place's tip.
func (p *project) claim(ctx context.Context, pl place) error {
	if pl.at == pl.tip.ID {
		return nil
	}
	if err := p.repo.MoveBranch(ctx, pl.branch, pl.tip.ID, pl.at, "start from "+pl.base); err != nil {
		return fault.Usage("cannot make the branch %s: %w", pl.branch, err).WithFix("Rename the branch that is in its way.")
	}
	return nil
}

// requireFree refuses a branch whose moves would show in somebody's files.
func (p *project) requireFree(ctx context.Context, pl place) error {
	if pl.at == "" {
		return nil
	}
	root, err := p.repo.CheckedOutAt(ctx, pl.branch)
	if root != "" {
		return fault.Usage("the sprint branch, %s, is checked out in %s", pl.branch, root).
			WithFix("Commit what you have there, and switch to %s or any other branch.", pl.base)
	}
	return err
}
