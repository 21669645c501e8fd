package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/proc"
)

// Severity says what a finding of preflight means for a sprint.
type Severity string

// The severities, gravest first.
const (
	Blocker        Severity = "blocker" // the sprint does not start
	Warning        Severity = "warning"
	Recommendation Severity = "recommendation"
)

// The ids of preflight's nine checks.
const (
	checkPlan         = "plan"
	checkBaseline     = "baseline"
	checkVerification = "verification"
	checkGit          = "git"
	checkTools        = "tools"
	checkDocuments    = "documents"
	checkFiles        = "files"
	checkEarlier      = "earlier-run"
	checkBudget       = "budget"
)

// Finding is one thing that preflight saw, with all that are like it.
type Finding struct {
	ID       string   `json:"id"`    // B1, W1, R1...
	Check    string   `json:"check"` // the id of its row in the report
	Severity Severity `json:"severity"`
	Title    string   `json:"title"`
	Location string   `json:"location"`
	Evidence []string `json:"evidence"` // at most five lines
	Fix      string   `json:"fix"`
	Touches  []string `json:"touches"`
}

// bounded keeps a finding short enough to read.
func (f Finding) bounded() Finding {
	const maxLines, maxLineRunes, maxTouches = 5, 600, 20
	lines := slices.DeleteFunc(strings.Split(proc.Plain(strings.Join(f.Evidence, "\n")), "\n"), func(line string) bool {
		return strings.TrimSpace(line) == ""
	})
	if len(lines) > maxLines {
		lines[maxLines-1] += fmt.Sprintf(" (and %d more)", len(lines)-maxLines)
		lines = lines[:maxLines]
	}
	for i, line := range lines {
		lines[i] = clip(strings.TrimSpace(line), maxLineRunes)
	}
	f.Evidence = lines
	f.Touches = append([]string{}, f.Touches[:min(len(f.Touches), maxTouches)]...)
	return f
}

// rollUp gathers like findings into one.
type rollUp struct {
	Finding
	seen map[string]bool
}

func (r *rollUp) add(location, evidence string, touches ...string) {
	r.Location = cmp.Or(r.Location, location)
	r.Evidence = append(r.Evidence, evidence)
	for _, path := range touches {
		if r.seen == nil {
			r.seen = map[string]bool{}
		}
		if !r.seen[path] {
			r.seen[path], r.Touches = true, append(r.Touches, path)
		}
	}
}

func newRollUp(severity Severity, title, fix string) *rollUp {
	return &rollUp{Severity: severity, Title: title, Fix: fix}
}

// addAll adds those roll-ups that gathered anything.
func (o *outcome) addAll(rollUps ...*rollUp) {
	for _, r := range rollUps {
		if len(r.Evidence) > 0 {
			o.add(r.Finding)
		}
	}
}

// blockerFrom words an error as a finding.
func blockerFrom(err error, title, location string) Finding {
	return Finding{
		Severity: Blocker, Title: title, Location: location, Evidence: []string{err.Error()},
		Fix: cmp.Or(fault.Fix(err), "Mend the cause that the evidence names."),
	}
}

func (s *Story) location() string { return fmt.Sprintf("%s:%d", s.Source, s.Line) }
