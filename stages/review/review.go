// Package review gives the verdict on a change that has its receipt. It runs no
// check. Only an explicit approval, from a reviewer that changed nothing, is an
// approval, and it holds for one digest.
package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/sluice/sluice/internal/agent"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/workspace"
	"github.com/sluice/sluice/stages/plan"
)

// Subject is a change to review.
type Subject struct {
	Base    string // the commit that it starts from
	Tree    string
	Goal    string
	Stories []*plan.Story // whose criteria it must meet
	Context []string      // documents, from the root of the repository
	// MarkFile is the file in which Sluice itself has set done marks, if any.
	MarkFile string
}

// Digest names all that a verdict on the subject rests on.
func (s Subject) Digest() string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%s %s %q", s.Base, s.Tree, s.Goal)
	for _, story := range s.Stories {
		fmt.Fprintf(sum, " %q %q", story.ID, story.Text)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// Verdict is what a reviewer made of a subject.
type Verdict struct {
	// Decided is false where the reviewer gave no verdict that counts. Summary
	// then says why.
	Decided bool           `json:"decided"`
	Passed  bool           `json:"passed"`
	Summary string         `json:"summary"`
	Issues  []ledger.Issue `json:"issues"`
}

// String returns the summary and a line for each issue.
func (v Verdict) String() string {
	lines := []string{v.Summary}
	for _, issue := range v.Issues {
		place := issue.File
		if issue.Line > 0 {
			place = fmt.Sprintf("%s:%d", place, issue.Line)
		}
		lines = append(lines, "- "+strings.TrimPrefix(place+": "+issue.Description, ": "))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// Ask runs the reviewer on a request that lacks only what its caller knows,
// such as the log and the money that is left.
type Ask func(context.Context, agent.Request) (agent.Result, error)

// asks is how often a reviewer is asked before its silence stands.
const asks = 2

// Judge has the reviewer read the subject in ws, whose content it replaces.
func Judge(ctx context.Context, ws *workspace.Workspace, subject Subject, ask Ask) (verdict Verdict, err error) {
	if err := ws.Checkout(ctx, subject.Base, subject.Tree); err != nil {
		return Verdict{}, err
	}
	prompt, err := subject.prompt(ctx, ws)
	if err != nil {
		return Verdict{}, err
	}
	for range asks {
		result, err := ask(ctx, agent.Request{Role: agent.Review, Dir: ws.Root, Prompt: prompt})
		if err != nil {
			return Verdict{}, err
		}
		after, err := ws.Capture(ctx, subject.Base)
		if err != nil {
			return Verdict{}, err
		}
		if after != subject.Tree {
			return Verdict{Summary: "the reviewer changed files, so its verdict is not on this change"}, nil
		}
		// The prompt quotes the change, which may hold anything.
		verdict = parse(strings.ReplaceAll(result.Text, strings.TrimSpace(prompt), ""))
		if verdict.Decided && (!verdict.Passed || result.Ending == agent.Finished) {
			return verdict, nil
		}
		verdict = Verdict{Summary: "the reviewer gave no verdict: " + cmp.Or(result.Detail, `its answer has no JSON object with "passed"`)}
	}
	return verdict, nil
}
