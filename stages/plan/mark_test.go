package plan

import (
	"errors"
	"strings"
	"testing"
)

func TestMarkChangesNoOtherByte(t *testing.T) {
	cases := []struct {
		place, id string
		change    []string // old and new, in pairs
	}{
		{"prd.json", "US-002", []string{`2, "passes": false`, `2, "passes": true`}},
		{"prd.json", "US-003", []string{`"complete": false, "status": "open"`, `"complete": true, "status": "done"`}},
		{"bare.json", "1", []string{`"pending"`, `"completed"`}},
		{"specs/001-shop/tasks.md", "T003", []string{"[ ] **T003", "[X] **T003"}},
		{"docs/plans/shop.md", "task-2", []string{"[ ] charge", "[x] charge", "[ ] refund", "[x] refund"}},
		{".ridgeline/builds/shop", "02b-ship", []string{`ship", "status": "pending"`, `ship", "status": "complete"`}},
		{".bmad-ralph/sprints", "STORY-1.1", []string{`[]`, `["STORY-1.1"]`, `completed": 0`, `completed": 1`}},
	}
	clean := unpack(t, asIs)
	for way, save := range waysToSave() {
		root := unpack(t, save)
		for _, tt := range cases {
			p := must(readPlace(root, tt.place))[0]
			before := content(root, p.MarkFile)
			want := save(strings.NewReplacer(tt.change...).Replace(content(clean, p.MarkFile)))
			if changed := must(p.Mark(root, tt.id, true)); !changed || content(root, p.MarkFile) != want {
				t.Errorf("%s, %s: marked, it is\n%s", tt.id, way, content(root, p.MarkFile))
			}
			if must(p.Mark(root, tt.id, true)) {
				t.Errorf("%s, %s: a second mark changed the file", tt.id, way)
			}
			if text := must(readPlace(root, tt.place))[0].Story(tt.id).Text; text != p.Story(tt.id).Text {
				t.Errorf("%s, %s: the mark is in the story's text:\n%s", tt.id, way, text)
			}
			if must(p.Mark(root, tt.id, false)); content(root, p.MarkFile) != before {
				t.Errorf("%s, %s: unmarked, it is\n%s", tt.id, way, content(root, p.MarkFile))
			}
		}
	}
}

func TestMarkIsAddedWhereThereIsNone(t *testing.T) {
	root := t.TempDir()
	write(t, root, "prd.json", "[{\n  \"title\": \"a\"\n}]")
	must(must(readPlace(root, "prd.json"))[0].Mark(root, "1", true))
	if got := content(root, "prd.json"); got != "[{\n  \"title\": \"a\",\n  \"passes\": true\n}]" {
		t.Error(got)
	}
}

func TestMarkLeavesTheNextPlanAlone(t *testing.T) {
	root := unpack(t, asIs)
	p := must(readPlace(root, "prd.json"))[0]
	write(t, root, "prd.json", `[{"id": "US-002", "title": "Something else", "passes": false}]`)
	if changed, err := p.Mark(root, "US-002", true); changed || !errors.Is(err, ErrStoryGone) {
		t.Errorf("got %t, %v", changed, err)
	}
}

func TestBMADStateFollowsTheSprints(t *testing.T) {
	root := unpack(t, asIs)
	plans := must(readPlace(root, bmadSprints))
	first, last := plans[0].BMAD, plans[1].BMAD
	if p := plans[0]; p.Attempts != 2 || p.MaxAttempts != 40 || p.BaseBranch != "trunk" || p.LogDir != ".bmad-ralph/logs" || first.CanStart(false) != nil {
		t.Errorf("the plan is %+v", p)
	}
	want := content(root, first.Path)
	for i, step := range []struct {
		do     func(string) (bool, error)
		change []string
	}{
		{first.Escalated, []string{`architect": 0`, `architect": 1`}},
		{first.ReviewOwed, []string{"EXECUTE", "REVIEW"}},
		{first.ReviewPassed, []string{"REVIEW", "EXECUTE", `current_sprint": 1`, `current_sprint": 2`}},
		{first.ReviewPassed, nil},
		{last.ReviewPassed, []string{"EXECUTE", "DONE"}},
		{first.Reopened, []string{"DONE", "EXECUTE", `current_sprint": 2`, `current_sprint": 1`}},
	} {
		want = strings.NewReplacer(step.change...).Replace(want)
		if changed := must(step.do(root)); changed != (step.change != nil) || content(root, first.Path) != want {
			t.Fatalf("after step %d (changed: %t):\n%s", i, changed, content(root, first.Path))
		}
	}
}
