package plan

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/phrase"
)

// Role says whose Definition of Ready applies.
type Role string

// The roles. A developer needs only the dependencies; the others also need
// testable criteria and a trace to the problem.
const (
	RoleDev Role = "dev"
	RolePO  Role = "po"
	RoleAll Role = "all"
)

// roleVariable gives the role where no option does.
const roleVariable = "CK_USER_ROLE"

// ReadyOptions say which stories to judge, and for whom.
type ReadyOptions struct {
	Options
	Story string // "" for all that are open
	Role  Role   // "" for $CK_USER_ROLE, or else dev
}

// ReadyResult has a row and a table for each part of the Definition of Ready.
type ReadyResult struct {
	checklist.Report
	Ready    bool     `json:"ready"`
	Role     Role     `json:"role"`
	Parts    []Part   `json:"parts"`
	Blocking []string `json:"blocking"`
}

// Part is one table of a [ReadyResult].
type Part struct {
	ID      string `json:"id"` // of its row in the report
	Title   string `json:"title"`
	Skipped string `json:"skipped,omitempty"` // why it did not run
	Items   []Item `json:"items"`

	fix string
}

// Item is the verdict on one dependency, criterion or trace.
type Item struct {
	Story   string `json:"story"`
	Subject string `json:"subject"`
	Problem string `json:"problem,omitempty"` // "" where it passed
}

func (i Item) String() string {
	return i.Story + ": " + clip(oneLine(i.Subject), 200) + ": " + i.Problem
}

// Ready applies the Definition of Ready. The verdict is failed unless every
// part that ran passed for every story.
func Ready(ctx context.Context, o ReadyOptions) (*ReadyResult, error) {
	started := time.Now()
	role, err := o.role()
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(o.Story, "-") {
		return nil, fault.Usage("%q is not a story's id", o.Story).WithFix("Write -story=ID.")
	}
	s, err := o.survey(ctx)
	if err != nil {
		return nil, err
	}
	stories := s.Open(s.done)
	if o.Story != "" {
		if s, stories, err = o.single(ctx, s); err != nil {
			return nil, err
		}
	}

	parts := []Part{s.dependencyPart(stories, s.done), criteriaPart(stories), s.tracePart(stories)}
	if role == RoleDev {
		for i := range parts[1:] {
			parts[i+1].Skipped, parts[i+1].Items = "only for the roles po and all", nil
		}
	}
	r := newReadyResult(role, parts)
	r.summarise(ctx, o.Options, stories)
	r.DurationMS = time.Since(started).Milliseconds()
	return r, nil
}

func (o ReadyOptions) role() (Role, error) {
	role := Role(strings.ToLower(strings.TrimSpace(cmp.Or(string(o.Role), os.Getenv(roleVariable), string(RoleDev)))))
	switch {
	case role == RoleDev, role == RolePO, role == RoleAll:
		return role, nil
	case o.Role == "":
		return "", fault.Usage("%s is %q, which is not a role", roleVariable, role).WithFix("Set it to dev, po or all, or pass -role.")
	}
	return "", fault.Usage("%q is not a role", role).WithFix("Use -role=dev, -role=po or -role=all.")
}

// single finds the named story, in the current sprint or else in another.
func (o ReadyOptions) single(ctx context.Context, s survey) (survey, []*Story, error) {
	for _, sprint := range append([]*Plan{s.Plan}, s.sprints...) {
		story := sprint.Story(o.Story)
		if story == nil {
			continue
		}
		var err error
		if sprint != s.Plan {
			s.Plan = sprint
			s.progress, err = progressOf(ctx, s.repo, sprint)
		}
		return s, []*Story{story}, err
	}
	return s, nil, s.unknownStory(o.Story)
}

func (p *Plan) dependencyPart(stories []*Story, done Done) Part {
	part := Part{ID: "dependencies", Title: "Dependencies", fix: "Finish those stories first, or correct the ids in " + p.Path + "."}
	for _, s := range stories {
		open, unknown := p.Waiting(s, done)
		if len(open) > 0 {
			part.Items = append(part.Items, Item{Story: s.ID, Subject: phrase.Abridge(open, ", ", 10), Problem: "not done"})
		}
		if len(unknown) > 0 {
			part.Items = append(part.Items, Item{Story: s.ID, Subject: phrase.Abridge(unknown, ", ", 10), Problem: "no such story"})
		}
		if len(open)+len(unknown) == 0 {
			part.Items = append(part.Items, Item{Story: s.ID, Subject: cmp.Or(phrase.Abridge(s.DependsOn, ", ", 10), "(none)")})
		}
	}
	return part
}

func (p Part) problems() []string {
	var problems []string
	for _, item := range p.Items {
		if item.Problem != "" {
			problems = append(problems, item.String())
		}
	}
	return problems
}

func newReadyResult(role Role, parts []Part) *ReadyResult {
	r := &ReadyResult{Role: role, Parts: parts, Blocking: []string{}}
	rows := make([]checklist.Row, len(parts))
	for i, part := range parts {
		parts[i].Items = orEmpty(part.Items)
		rows[i] = checklist.Row{ID: part.ID, Label: part.Title, State: checklist.Passed}
		if problems := part.problems(); len(problems) > 0 {
			r.Blocking = append(r.Blocking, problems...)
			rows[i].Result = checklist.Result{State: checklist.Failed, Detail: phrase.Abridge(problems, "\n", 20), Fix: checklist.Fix{ByHand: part.fix}}
		} else if part.Skipped != "" {
			rows[i].Result = checklist.Result{State: checklist.Skipped, Detail: part.Skipped, Kind: "not-applicable"}
		}
	}
	r.Report, r.Ready = checklist.NewReport(rows...), len(r.Blocking) == 0
	return r
}

func (r *ReadyResult) summarise(ctx context.Context, o Options, stories []*Story) {
	blocked := map[string]bool{}
	for _, part := range r.Parts {
		for _, item := range part.Items {
			blocked[item.Story] = blocked[item.Story] || item.Problem != ""
		}
	}
	var ready []string
	for _, s := range stories {
		if !blocked[s.ID] {
			ready = append(ready, s.ID)
		}
	}
	verdict, subject := "READY", fmt.Sprintf("%d of %s can start", len(ready), phrase.Count(len(stories), "open story"))
	if !r.Ready {
		verdict = "NOT READY"
	}
	switch len(stories) {
	case 0:
		subject = "no story is open"
	case 1:
		subject = stories[0].ID
	}
	r.Summary = fmt.Sprintf("%s: %s (role %s)", verdict, subject, r.Role)
	if len(ready) > 0 {
		r.Next = append(r.Next, o.command(ctx, "implement:story", ready[0]))
	}
}

// WriteText writes a table for each part. The report's rows follow it with the
// blocking issues.
func (r *ReadyResult) WriteText(w io.Writer, _ bool) {
	for _, part := range r.Parts {
		if part.Skipped != "" {
			fmt.Fprintf(w, "\n%s: skipped\n", part.Title)
			continue
		}
		fmt.Fprintf(w, "\n%s\n", part.Title)
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		for _, item := range part.Items {
			fmt.Fprintf(table, "  %s\t%s\t%s\n", item.Story, clip(oneLine(item.Subject), 60), cmp.Or(item.Problem, "ok"))
		}
		_ = table.Flush() // as with every write to w, there is nobody to tell
	}
	if len(r.Blocking) > 0 {
		fmt.Fprintf(w, "\nBlocking issues: %d\n", len(r.Blocking))
	}
}
