package page

import (
	"errors"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/receipts"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line, parsed later, may set another
	m.Run()
}

var start = time.Date(2027, time.January, 2, 22, 0, 0, 0, time.UTC)

// sprintOf returns a sprint in which every piece of text is the given one.
func sprintOf(text string, stories, attempts int) Sprint {
	record := &ledger.Record{Path: text, Theme: text, Branch: text, Base: text, Merge: text, Run: ledger.Run{Started: start, State: ledger.RunState(text)}}
	for i := range stories {
		story := &ledger.Story{ID: fmt.Sprint(i, text), Title: text, DependsOn: []string{fmt.Sprint(i-1, text)}, Status: ledger.Status(text), Escalation: text}
		for range attempts {
			story.Attempts = append(story.Attempts, &ledger.Attempt{
				Model: text, Started: start, Ended: start.Add(time.Minute), Stage: ledger.Stage(text), Outcome: ledger.Outcome(text),
				Error: text, Base: text, Commit: text, Log: text, Receipt: text,
			})
		}
		record.Stories = append(record.Stories, story)
	}
	issues := slices.Repeat([]ledger.Issue{{File: text, Description: text}}, stories)
	record.Reviews = slices.Repeat([]ledger.Review{{Started: start, Commit: text, Summary: text, Issues: issues, Receipt: text}}, attempts)
	receipt := &receipts.Receipt{Tier: receipts.Tier(text), Status: receipts.Status(text), Checks: slices.Repeat([]receipts.CheckRecord{{ID: text, Cmd: text}}, stories)}
	patch := "diff --git " + text + "\n" + text + "\n@@" + text + strings.Repeat("\n+"+text+"\n-"+text+"\n "+text, 3)
	return Sprint{
		Record: record, Summary: text, Now: start.Add(time.Hour),
		Diff:    func(string, string, int) (string, bool, error) { return patch, true, nil },
		Receipt: func(string) *receipts.Receipt { return receipt },
	}
}

// skeleton returns the characters that give a page its structure.
func skeleton(page []byte) string {
	return regexp.MustCompile(`[^<>"']+`).ReplaceAllString(string(page), "")
}

func TestTextStaysText(t *testing.T) {
	harmless := skeleton(Render(sprintOf("x", 3, 2)))
	pieces := []string{"<script>", "</style>", "</pre>", `"`, "'", "&", "%s", "%!", "\x1b[31m", "\x00", "\xff", "\u202e", " onload=", "é"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8).Draw(t, "text"), "")
		page := Render(sprintOf(text, 3, 2))
		if skeleton(page) != harmless || strings.ContainsAny(string(page), "\x1b\x00\u202e") {
			t.Fatal("the text changed the page's structure")
		}
	})
}

func TestSizeIsBounded(t *testing.T) {
	for _, size := range []struct{ text, stories, attempts int }{{10_000, 600, 25}, {1, 5000, 25}, {300, maxNodes, 25}} {
		page := Render(sprintOf(strings.Repeat(`"`, size.text), size.stories, size.attempts))
		if len(page) > MaxBytes || !strings.Contains(string(page), "to keep this page small") {
			t.Errorf("%+v: %d bytes", size, len(page))
		}
	}
}

func TestEscalatedStoryIsNeverLeftOut(t *testing.T) {
	s := sprintOf("x", maxStories+10, 0)
	last := s.Record.Stories[maxStories+9]
	last.Title, last.Status = "The hard one", ledger.Escalated
	requireAll(t, Render(s), "The hard one", "10 more stories")
}

func TestMissingEvidenceIsNamed(t *testing.T) {
	s := sprintOf("x", 1, 1)
	s.Diff = func(string, string, int) (string, bool, error) { return "", false, errors.New("bad object") }
	s.Receipt = func(string) *receipts.Receipt { return nil }
	s.Record.Stories[0].Attempts[0].Spend.Unpriced = 1
	requireAll(t, Render(s), "The diff cannot be shown", "bad object", "no longer in the store", "cost unknown")
}

func requireAll(t *testing.T, page []byte, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(string(page), text) {
			t.Errorf("the page lacks %q", text)
		}
	}
}

func TestPatchTellsContentFromHeaders(t *testing.T) {
	var d document
	count := d.patch([]string{"diff --git a/a.sql b/a.sql", "index 1..2", "--- a.sql", "+++ a.sql", "@@ -1 +1 @@", "--- comment", "+++ more"})
	if want := "<b>a.sql</b><i>@@ -1 +1 @@</i><del>--- comment</del><ins>+++ more</ins>"; d.String() != want || count != (diffCount{1, 1, 1}) {
		t.Errorf("%s, %+v", &d, count)
	}
}

func TestAxisLeavesOutPauses(t *testing.T) {
	resumed := start.Add(9 * time.Hour)
	a := newAxis([]bar{{from: resumed, to: resumed.Add(time.Minute)}, {from: start, to: start.Add(3 * time.Minute)}, {from: start, to: start}})
	if a.length != 4*time.Minute || a.percent(a.offset(resumed)) != 75 || len(a.pauses) != 1 {
		t.Errorf("%+v", a)
	}
}

func TestLayoutOfAnyGraph(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ids := strings.Split("abcdefgh", "")
		l := &layout{stories: map[string]*ledger.Story{}, nodes: map[string]*node{}}
		for _, id := range ids[1:] { // a is of another sprint, and cycles may occur
			l.stories[id] = &ledger.Story{ID: id, DependsOn: rapid.SliceOfN(rapid.SampledFrom(ids), 0, 3).Draw(t, id)}
		}
		for _, id := range ids[1:] {
			if l.place(id) == nil {
				t.Fatalf("%s has no place", id)
			}
		}
		l.stack()
		for _, column := range l.columns {
			for i, n := range column {
				if slices.ContainsFunc(n.from, func(before *node) bool { return before.column != n.column-1 }) {
					t.Fatal("an arrow skips a column")
				}
				if slices.ContainsFunc(column[:i], func(above *node) bool { return above.story != nil && n.story != nil && n.y-above.y < nodeHeight }) {
					t.Fatal("two stories overlap")
				}
			}
		}
	})
}
