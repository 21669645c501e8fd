package plan

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/phrase"
)

// This file holds the checks of preflight that look at what earlier work left.

func (in *inspection) checkGit(ctx context.Context) outcome {
	var o outcome
	branch, err := in.repo.Branch(ctx)
	var dirty []string
	if err == nil {
		dirty, err = in.uncommitted(ctx)
	}
	if err != nil {
		return outcome{"git could not be asked", []Finding{blockerFrom(err, "Git cannot read the repository", in.repo.Root)}}
	}
	in.branch = branch
	o.checked = fmt.Sprintf("on %s, with %s", cmp.Or(branch, "a detached HEAD"), phrase.Count(len(dirty), "uncommitted file"))
	if len(dirty) > 0 {
		first := dirty[:min(len(dirty), 10)]
		var lines []string
		for pair := range slices.Chunk(first, 2) { // evidence has five lines
			lines = append(lines, strings.Join(pair, ", "))
		}
		if more := len(dirty) - len(first); more > 0 {
			lines[len(lines)-1] += fmt.Sprintf(" and %d more", more)
		}
		o.add(Finding{
			Severity: Warning, Title: "There are uncommitted files", Location: "git status",
			Evidence: lines, Touches: first,
			Fix: "Commit what the stories need: a sprint starts from the last commit, and leaves these alone.",
		})
	}

	halfway := newRollUp(Warning, "Git is in the middle of something", "Finish or abort it; `git status` says how.")
	for _, name := range []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"} {
		if _, err := os.Stat(filepath.Join(in.repo.GitDir, name)); err == nil {
			halfway.add("git status", name+" exists in the git directory")
		}
	}
	leftovers := newRollUp(Warning, "An earlier run was interrupted", "Run "+in.command(ctx, "build:sprint")+", which resumes it and clears what it left.")
	live := newRollUp(Warning, "A sprint is running now", "Wait for it; "+in.command(ctx, "build:status")+" shows how far it is.")
	for _, record := range ledger.All(in.repo) {
		run := fmt.Sprintf("%s: the run of %s", record.Path, record.Run.Started.UTC().Format(time.RFC3339))
		switch own := in.Sprint != nil && record.Plan == in.Sprint.Identity; {
		case record.Run.State == ledger.Interrupted && own:
			leftovers.add(ledger.Path(in.repo, record.Plan), run+" never ended")
		case record.Run.State == ledger.Live && record.Run.PID != os.Getpid():
			live.add(ledger.Path(in.repo, record.Plan), fmt.Sprintf("%s is process %d", run, record.Run.PID))
		}
	}
	o.addAll(halfway, leftovers, live)
	return o
}

func (in *inspection) uncommitted(ctx context.Context) ([]string, error) {
	records, err := in.repo.Paths(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
	for i, record := range records {
		records[i] = record[min(len("XY "), len(record)):]
	}
	return slices.DeleteFunc(records, git.IsScratch), err
}

func (in *inspection) checkEarlier(ctx context.Context) outcome {
	o := outcome{findings: in.fromReader(checkEarlier)}
	if in.recordErr != nil {
		f := blockerFrom(in.recordErr, "The record of earlier runs is unreadable", ledger.Path(in.repo, in.Sprint.Identity))
		f.Severity, f.Fix = Warning, "The next sprint sets it aside and counts attempts and cost afresh. Git still says what is done."
		o.add(f)
	}
	recorded := map[string]*ledger.Story{}
	if in.record != nil {
		for _, story := range in.record.Stories {
			recorded[story.ID] = story
		}
	}
	failed := newRollUp(Blocker, "Stories were left failed by an earlier run", "")
	if in.Resumed {
		failed.Severity = Warning
	}
	for _, s := range in.openStories() {
		switch earlier := recorded[s.ID]; {
		case earlier != nil && earlier.Status == ledger.Escalated && earlier.Digest == s.Digest():
			failed.add(cmp.Or(earlier.Escalation, s.location()), fmt.Sprintf("%s was escalated; see %s", s.ID, cmp.Or(earlier.Escalation, in.record.Log)), s.Source)
		case s.Failed:
			failed.add(s.location(), s.ID+" is recorded as failed by the plan's own tool", s.Source)
		default:
			continue
		}
		if failed.Fix == "" {
			failed.Fix = "Find the cause, then retry with " + in.command(ctx, "implement:story", s.ID) + ", adding -from=REF for a fix of your own."
		}
	}
	o.addAll(failed)
	o.checked = phrase.Count(len(failed.Evidence), "story") + " left failed"
	return o
}

func (in *inspection) checkBudget(context.Context) outcome {
	o := outcome{findings: in.fromReader(checkBudget)}
	spent := in.Sprint.SpentUSD
	if in.record != nil {
		spent += in.record.Total().USD
	}
	spent = max(spent, in.SpentUSD)
	budget := cmp.Or(in.Config.Sprint.BudgetUSD, in.Sprint.BudgetUSD)
	if budget == 0 {
		o.checked = fmt.Sprintf("$%.2f spent; no budget is set", spent)
		return o
	}
	o.checked = fmt.Sprintf("$%.2f of $%.2f spent", spent, budget)
	if 10*spent > 9*budget {
		o.add(Finding{
			Severity: Warning, Title: "Less than a tenth of the budget is left", Location: config.FileName, Evidence: []string{o.checked},
			Fix: "Raise budget_usd under [sprint] in " + config.FileName + ".", Touches: []string{config.FileName},
		})
	}
	return o
}
