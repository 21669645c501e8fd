package bench

import (
	"context"
	"fmt"
	"strings"
)

// planKind writes a plan of one format. Each template takes a story's number,
// and then that of the story which it depends on.
type planKind struct {
	name, file                    string
	head, first, story, separator string
	tail                          string
}

func planKinds() []planKind {
	const sprintBody = "\n### Files to Create/Modify\n- `thing%[1]d.go` — create\n\n### Implementation Instructions\n1. Add the function and its test.\n\n" +
		"### Acceptance Criteria\n- [ ] `Thing%[1]d()` returns %[1]d\n- [ ] The tests pass\n\n### Verification Command\n```bash\ngo test -run TestThing%[1]d ./...\n```\n"
	const prdBody = `"title": "Add thing %[1]d", "description": "As a user, I want the thing, so that I can use it.", "priority": %[1]d, "passes": false,
		"acceptanceCriteria": ["Thing%[1]d() returns %[1]d", "The tests pass"]}`
	const task = "- [ ] T%[1]d [US1] Add the thing in src/thing%[1]d.go\n"
	const step = "### Task %[1]d: Add thing %[1]d\n- [ ] write it\n- [ ] test it\n\n"
	return []planKind{{
		name: "Sprint Markdown", file: "sprints/sprint-1.md", head: "# Sprint 1: Things\n\n", separator: "\n",
		first: "## STORY-1.%[1]d: Add thing %[1]d\n" + sprintBody,
		story: "## STORY-1.%[1]d: Add thing %[1]d\n**Depends on**: STORY-1.%[2]d\n" + sprintBody,
	}, {
		name: "PRD JSON", file: "prd.json", head: `{"userStories": [`, separator: ",\n", tail: "]}",
		first: `{"id": "US-%[1]d", ` + prdBody,
		story: `{"id": "US-%[1]d", "dependsOn": ["US-%[2]d"], ` + prdBody,
	}, {
		name: "Spec Kit", file: "tasks.md", first: task, story: task,
	}, {
		name: "ralphex", file: "docs/plans/things.md", first: step, story: step,
	}}
}

func (k planKind) text(stories int) string {
	parts := []string{fmt.Sprintf(k.first, 1, 0)}
	for n := 2; n <= stories; n++ {
		parts = append(parts, fmt.Sprintf(k.story, n, n/2))
	}
	return k.head + strings.Join(parts, k.separator) + k.tail
}

// plans times plan:show at two sizes, and then preflight.
func (s *session) plans(ctx context.Context) error {
	s.heading("`plan:show`", "Format", "1,000 stories", "10,000 stories", "Growth")
	for i, kind := range planKinds() {
		var sizes []contender
		for _, stories := range []int{1000, 10_000} {
			dir, err := s.project(ctx, fmt.Sprintf("plan-%d-%d", i, stories), map[string]string{kind.file: kind.text(stories)})
			if err != nil {
				return err
			}
			sizes = append(sizes, contender{dir: dir, args: []string{s.sluice, "plan:show"}})
		}
		t, err := race(ctx, s.runs(11), sizes...)
		if err != nil {
			return err
		}
		s.row(kind.name, t[0].String(), t[1].String(), ratio(t[1], t[0]))
	}
	return s.preflight(ctx)
}

// preflight times plan:preflight on a valid receipt, beside check:status and the
// commands that it has to run.
func (s *session) preflight(ctx context.Context) error {
	s.heading("`plan:preflight` of 20 stories, with a valid receipt",
		"Files", "`plan:preflight`", "`check:status`", "Tools asked", "3 × status + tools", "Share of that")
	for _, size := range []int{500, 5000} {
		sprint := planKinds()[0]
		files := map[string]string{
			sprint.file:     sprint.text(20),
			"pipeline.toml": "[agent]\ncommand = \"true\"\n",
			"go.mod":        "module example.com/things\n\ngo 1.27.0\n",
			"things.go":     "package things\n",
		}
		for n := len(files); n < size; n++ {
			files[fmt.Sprintf("data/%d/%d.txt", n/50, n)] = fmt.Sprintln(n)
		}
		dir, err := s.project(ctx, fmt.Sprint("preflight-", size), files)
		if err != nil {
			return err
		}
		var contenders []contender
		for _, args := range [][]string{
			{s.sluice, "plan:preflight"},
			{s.sluice, "check:status"},
			{"git", "status", "--porcelain", "--untracked-files=all"},
			{"git", "ls-files", "--cached", "--others", "--exclude-standard", "--", "go.mod", "*/go.mod"},
			{"git", "rev-parse", "HEAD"},
			{"git", "rev-parse", "main"}, // for the sprint's branch
			{"go", "env", "GOVERSION", "GOMODCACHE"},
		} {
			contenders = append(contenders, contender{dir: dir, args: args})
		}
		t, err := race(ctx, s.runs(21), contenders...)
		if err != nil {
			return err
		}
		var tools timing
		for _, tool := range t[2:] {
			tools.median += tool.median
		}
		allowed := timing{median: 3*t[1].median + tools.median}
		s.row(fmt.Sprint(size), t[0].String(), t[1].String(), tools.String(), allowed.String(), ratio(t[0], allowed))
	}
	return nil
}
