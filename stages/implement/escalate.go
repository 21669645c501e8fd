package implement

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/agent"
	"github.com/sluice/sluice/internal/atomicfile"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/markdown"
	"github.com/sluice/sluice/internal/proc"
)

const analysisRequest = `This story has used all of its attempts. The current folder holds the last one. Change nothing.
Find out why it failed, and answer under exactly two headings, "## Root Cause Analysis" and "## Recommendation".
The recommendation is for the person who owns the plan.

`

// escalate trips the circuit breaker: it writes all that a person needs to take
// the story over.
func (w *worker) escalate(ctx context.Context) error {
	if err := w.Book.Update(func(*ledger.Record) { w.job.Record.Analysing = true }); err != nil {
		return err
	}
	var failed []*ledger.Attempt
	var log strings.Builder
	fmt.Fprintf(&log, "# Escalation: %s\n\n## Story Description\n\n%s\n\n", markdown.Escape(w.job.ID+" "+w.job.Title), markdown.CodeBlock("markdown", w.job.Text))
	for _, a := range w.job.Record.Current() {
		if a.Outcome == ledger.Failed {
			failed = append(failed, a)
			fmt.Fprintf(&log, "## Attempt %d\n\nWhat was changed (%s):\n\n%s\n\nThe error:\n\n%s\n\n", a.Number, a.Ref,
				markdown.CodeBlock("text", cmp.Or(strings.Join(a.Changes, "\n"), "nothing")), markdown.CodeBlock("text", a.Error))
		}
	}
	last := failed[len(failed)-1]
	cause, advice := w.analyse(ctx, last, log.String())
	if ctx.Err() != nil {
		return ctx.Err()
	}
	likelyCause, likelyAdvice := fromEvidence(failed)
	fmt.Fprintf(&log, "## Root Cause Analysis\n\n%s\n\n## Recommendation\n\n%s\n\n%s\n",
		markdown.Escape(cmp.Or(cause, likelyCause)), markdown.Escape(cmp.Or(advice, likelyAdvice)), markdown.CodeBlock("bash", w.waysOn(ctx, last)))

	path := w.Logs.Escalation(w.job.ID)
	if err := atomicfile.Write(path, []byte(proc.Plain(log.String()))); err != nil {
		return err
	}
	w.progress(ctx, "escalated after %d attempts", len(failed))
	return w.Book.Update(func(*ledger.Record) { w.job.Record.Status, w.job.Record.Escalation = ledger.Escalated, path })
}

// analyse asks the agent what went wrong. If it cannot say, the evidence will.
func (w *worker) analyse(ctx context.Context, last *ledger.Attempt, evidence string) (cause, advice string) {
	if err := w.ws.Checkout(ctx, last.Base, last.Commit); err != nil && asRejection(err) == nil {
		return "", ""
	}
	result, err := w.Meter.Run(ctx, w.Agent, agent.Request{
		Role: agent.Analyse, Story: w.job.ID, Attempt: last.Number, Dir: w.ws.Root, Prompt: analysisRequest + evidence,
		Log: filepath.Join(w.Logs.Detail, git.RefWord(w.job.ID), "analysis.log"),
	}, &w.job.Record.Analysis)
	if w.checkBranches(ctx, last.Base) != nil || err != nil || result.Ending != agent.Finished {
		return "", ""
	}
	text := Excerpt(result.Text, maxErrorBytes)
	heading := func(title string) *regexp.Regexp { return regexp.MustCompile(`(?im)^[#* ]*` + title + `\b[*:]*`) }
	parts := append(heading("recommendations?").Split(text, 2), "")
	causes := heading("root cause(?: analysis)?").Split(parts[0], 2)
	return strings.TrimSpace(causes[len(causes)-1]), strings.TrimSpace(parts[1])
}

// Idle reports whether none of a story's current attempts changed a file.
func Idle(attempts []*ledger.Attempt) bool {
	return !slices.ContainsFunc(attempts, func(a *ledger.Attempt) bool { return len(a.Changes) > 0 })
}

func fromEvidence(failed []*ledger.Attempt) (cause, advice string) {
	if Idle(failed) {
		return "No attempt changed any file, so no gate was reached.",
			"Read the agent's log, " + failed[0].Log + ". It may lack the right to edit, or the story may be done already or ask for nothing concrete."
	}
	var errs []string
	for _, a := range failed {
		if !strings.HasPrefix(a.Error, changedNothing) {
			errs = append(errs, firstLine(a.Error))
		}
	}
	switch errs = slices.Compact(errs); {
	case len(errs) == 0:
		return "The attempts added nothing to earlier work on the story.", "Finish the story by hand."
	case strings.HasPrefix(errs[len(errs)-1], "guard "):
		return "The work was stopped before any gate, by " + errs[len(errs)-1] + ".",
			"If the story does need that change, name the file or the test in its text. Otherwise the gates ask for more than the story says."
	case len(errs) == 1:
		return "No attempt got past the same point: " + errs[0] + ".",
			"See whether the story and that gate can both be satisfied. If so, add what the agent missed to the story, or mend it by hand."
	}
	return "The attempts failed in different ways: " + strings.Join(errs, "; then ") + ".",
		"The story may be too large for its attempts. Split it, or finish the last attempt by hand."
}

func (w *worker) waysOn(ctx context.Context, last *ledger.Attempt) string {
	see := fmt.Sprintf("# See the work\ngit diff %.12s %s\n\n", last.Base, last.Ref)
	onPlan := "-plan=" + w.Plan.Path
	resume := "\n\n# Then go on with the sprint\n" + checklist.Command(ctx, "build:sprint", onPlan)
	if w.job.Record.Fix {
		return see + fmt.Sprintf("# Mend it by hand\n%s\n# ...edit and commit...\ngit switch -", proc.Quote("git", "switch", w.Branch.Name)) + resume
	}
	mend := "mend/" + git.RefWord(w.job.ID)
	return see + fmt.Sprintf("# Retry, with fresh attempts\n%s\n\n# Or mend it by hand\ngit switch -c %s %s\n# ...edit and commit...\ngit switch -\n%s",
		checklist.Command(ctx, "implement:story", w.job.ID, onPlan), mend, last.Ref,
		checklist.Command(ctx, "implement:story", w.job.ID, onPlan, "-from="+mend)) + resume
}
