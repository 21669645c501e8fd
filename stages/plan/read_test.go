package plan

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"github.com/sluice/sluice/internal/fault"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func write(tb testing.TB, root, file, text string) {
	tb.Helper()
	if err := os.MkdirAll(filepath.Dir(under(root, file)), 0o777); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(under(root, file), []byte(text), 0o666); err != nil {
		tb.Fatal(err)
	}
}

func content(root, file string) string { return string(must(os.ReadFile(under(root, file)))) }

func samples() []txtar.File { return must(txtar.ParseFile("testdata/plans.txtar")).Files }

// unpack writes the sample plans, as save would, into a new folder.
func unpack(t *testing.T, save func(string) string) string {
	t.Helper()
	root := t.TempDir()
	for _, file := range samples() {
		write(t, root, file.Name, save(string(file.Data)))
	}
	return root
}

func asIs(text string) string { return text }

func waysToSave() map[string]func(string) string {
	replace := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	return map[string]func(string) string{
		"as is":           asIs,
		"BOM and CRLF":    func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"CR":              replace("\n", "\r"),
		"trailing spaces": replace("\n", "  \n"),
		"blank lines":     replace("\n#", "\n\n\n#", "\n**", "\n\n**"),
		"no last newline": strings.TrimSpace,
		"letter case":     replace("Acceptance Criteria", "ACCEPTANCE criteria", "Depends on", "depends ON", "## STORY", "## story", "Task ", "TASK ", "userStories", "user_stories"),
		"UTF-16": func(text string) string {
			return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))
		},
	}
}

func describe(p *Plan) []string {
	lines := []string{fmt.Sprintf("%s %d %q branch=%q verify=%q", p.Format, p.Number, p.Theme, p.Branch, p.Verify)}
	for _, s := range p.Stories {
		line := fmt.Sprintf("%s %q marked=%t after=%v criteria=%q files=%v verify=%q", s.ID, s.Title, s.Marked, s.DependsOn, s.Criteria, s.Files, s.Verify)
		lines = append(lines, strings.NewReplacer(" marked=false", "", " after=[]", "", " criteria=[]", "", " files=[]", "", " verify=[]", "").Replace(line))
	}
	return append(lines, p.Notes...)
}

func samplePlans() map[string][]string {
	return map[string][]string{
		"sprints": {
			`sprint 1 "Greetings" branch="" verify=["go build ./..."]`,
			`STORY-1.1 "Add Greet" criteria=["` + "`Greet(\\\"Zoë\\\")` returns `Hello, Zoë`" + `" "It rejects: an empty name; a digit"]` +
				` files=[{greet.go create} {greet_test.go create} {main.go modify} {README.md touch}]` +
				` verify=["cd sub && go vet .\n(exit $?); go test -run TestGreet ./..."]`,
			`STORY-1.2 "Only a heading"`,
			`STORY-1.3 "Add Bye" after=[STORY-1.1 STORY-1.2] criteria=["Bye prints 2 words"] verify=["go test ./bye"]`,
		},
		"prd.json": {
			`prd 1 "shop" branch="ralph/cart" verify=["make check"]`,
			`US-001 "Cart é" marked=true criteria=["It adds"] verify=["make check"]`,
			`US-002 "Pay" after=[US-001] criteria=["Paying prints 1 receipt"] verify=["test -f receipt" "make check"]`,
			`US-003 "Ship" verify=["make check"]`,
			`US-004 "Wrap" marked=true verify=["make check"]`,
		},
		"bare.json":   {`prd 1 "bare" branch="" verify=[]`, `2 "Sooner" marked=true`, `1 "Later" after=[2] criteria=["Open it"]`},
		"rounds.json": {`prd 1 "rounds" branch="" verify=[]`, `1 "a"`, `2 "b"`, `3 "c" after=[1 2] criteria=["It exists"]`},
		"specs/001-shop/tasks.md": {
			`spec-kit 1 "Shop" branch="" verify=[]`,
			`T001 "Create the module" marked=true criteria=["Create the module"]`,
			`T002 "Add src/cart.go" after=[T001] criteria=["Add src/cart.go"] files=[{src/cart.go touch}]`,
			"T003 \"Add `src/pay.go`\" after=[T001] criteria=[\"Add `src/pay.go`\"] files=[{src/pay.go touch}]",
			`T004 "Write the manual" after=[T002 T003] criteria=["Write the manual"]`,
			`T005 "Release" after=[T004] criteria=["Release"]`,
		},
		"docs/plans/shop.md": {
			`ralphex 1 "Shop" branch="" verify=["go test ./..." "make lint"]`,
			`task-1 "Cart" marked=true criteria=["add it" "test it"] verify=["go test ./..." "make lint"]`,
			`task-2 "Pay" after=[task-1] criteria=["charge" "refund"] files=[{cart.go modify}] verify=["go test ./..." "make lint"]`,
		},
		".ridgeline/builds/shop": {
			`ridgeline 1 "shop" branch="" verify=["make check"]`,
			`01-cart "Phase 1: Cart" marked=true criteria=["It adds an item" "It removes one"] verify=["make check"]`,
			`02a-pay "Pay" after=[01-cart] verify=["make check"]`,
			`02b-ship "Ship" after=[01-cart] verify=["make check"]`,
		},
		".bmad-ralph/sprints/sprint-2.md": {`bmad-ralph 2 "End" branch="bmad/sprint-2" verify=[]`, `STORY-2.1 "Two" after=[STORY-1.1]`},
	}
}

func TestEachFormatReadsTheSameHoweverItIsSaved(t *testing.T) {
	for way, save := range waysToSave() {
		root := unpack(t, save)
		for place, want := range samplePlans() {
			plans, err := readPlace(root, place)
			if err != nil {
				t.Errorf("%s, %s: %v", place, way, err)
			} else if diff := cmp.Diff(want, describe(plans[0])); diff != "" {
				t.Errorf("%s, %s:\n%s", place, way, diff)
			}
		}
	}
}

func TestFindLooksWhereEachToolKeepsItsPlans(t *testing.T) {
	root := unpack(t, asIs)
	write(t, root, "docs/plans/README.md", "# Plans go here\n")
	write(t, root, "tasks.md", "- [ ] buy milk\n")
	want := []string{"sprints", ".bmad-ralph/sprints", "prd.json", ".ridgeline/builds/shop", "specs/001-shop/tasks.md", "docs/plans/shop.md"}
	if diff := cmp.Diff(want, Find(root)); diff != "" {
		t.Error(diff)
	}
}

func parseText(file, text string) (*Plan, error) {
	src, err := newSource(file, text)
	if err != nil {
		return nil, err
	}
	p, err := readText(os.DevNull, src)
	if err != nil {
		return nil, err
	}
	return p, p.link()
}

func TestWhatIsAmbiguousIsRefusedWithItsLine(t *testing.T) {
	for _, tt := range []struct{ text, want string }{
		{"", "p.md:1: this is not a plan"},
		{"# Notes\n- [ ] milk\n", "p.md:1: this is not a plan"},
		{"## STORY-1: a\n\ncaf\xe9\n", "p.md:3: this is not UTF-8"},
		{"## STORY-1: a\n## story-1: b\n", "p.md:2: the id STORY-1 is repeated: it is also on line 1"},
		{"## STORY-0: z\nDepends on: STORY-1\n## STORY-1: a\nDepends on: STORY-2\n## STORY-2: b\nDepends on: STORY-1\n", "p.md:3: the dependencies form a cycle: STORY-1 -> STORY-2 -> STORY-1"},
		{"## STORY-1: a\nDepends on: STORY-1\n", "cycle: STORY-1 -> STORY-1"},
		{"## STORY-1: a\n**Depends on**: all earlier ones\n", `p.md:2: cannot tell which stories STORY-1 depends on: "all"`},
		{"## STORY-5: a\n**Depends on**: STORY-1 - STORY-4\n", "p.md:2: cannot tell which stories"},
		{"## STORY-1: a\n## Add the other thing\n### Acceptance Criteria\n", "p.md:3: \"Acceptance Criteria\" stands outside any story"},
		{"## STORY-1: a\n## Storie 2\n### Verification Command\n`x`\n", "p.md:3: \"Verification Command\" stands outside any story"},
		{"## STORY-1: a\n## Storie 2\n**Depends on**: none\n", "p.md:3: \"**Depends on**: none\" stands outside any story"},
		{"## STORY-1: a\n```sh\nx\n## STORY-2: b\n```sh\ny\n```\n", "p.md:2: this code fence is still open"},
		{"## STORY-1: a\n## Task 2: b\n", "p.md:2: this is a story in the ralphex format, but line 1"},
		{"- [ ] T001 a\n- [~] T002 b\n", "p.md:2: cannot tell from [~] whether T002 is done"},
		{"### Task 1: a\n- [x] b\n- [-] c\n", "p.md:3: cannot tell from [-] whether task-1 is done"},
		{"- [ ] T001 a\n\n<<<<<<< HEAD\n", "p.md:3: there is an unresolved merge conflict"},
		{"- [ ] T001 a\n\x1b[32m- [ ] T002 b\n", "p.md:1: there is a terminal escape"},
		{`{"name": "a package"}`, "p.json:1: this is not a plan"},
		{`{"stories": []}`, "p.json:1: this is not a plan"},
		{"{\"stories\": [\n{\"title\": \"a\"},\n]}", "p.json:3: this is not valid JSON"},
		{"{\"stories\": [{\"title\": \"a\"}],\n\"tasks\": [{\"title\": \"b\"}]}", `p.json:2: both "stories" and "tasks" list stories`},
		{"[{\"title\": \"a\"},\n\"b\"]", "p.json:2: story 2 is not an object"},
		{"[{\"title\": \"a\",\n\"title\": \"b\"}]", `p.json:2: the key "title" is repeated`},
		{`[{"id": "A"}]`, "story A has no title"},
		{`[{"title": "a", "passes": "partly"}]`, `"passes" is neither true nor false`},
		{`[{"title": "a", "passes": true, "complete": false}]`, "disagree"},
		{`[{"title": "a", "priority": "soon"}]`, `the priority "soon"`},
		{`[{"title": "a", "steps": [7]}]`, "a criterion of 1 has no text"},
		{`{"qualityGates": [true], "tasks": [{"title": "a"}]}`, "true is not a command"},
	} {
		file := "p.md"
		if strings.IndexAny(tt.text, "{[") == 0 {
			file = "p.json"
		}
		_, err := parseText(file, tt.text)
		if err == nil || !strings.Contains(err.Error(), tt.want) || fault.Code(err) != fault.ExitUsage || fault.Fix(err) == "" {
			t.Errorf("%q:\n got %v\nwant %s, as a usage error with a fix", tt.text, err, tt.want)
		}
	}
}

func TestOddHeadingsLoseNoStory(t *testing.T) {
	p := must(parseText("p.md", "## Stories\n### ✅ **STORY-1: a**\n#### AC-1: a part\n###STORY-2 b\n## STORY-../../$(x y): <b>\n## US-4: d\n### Task 1: a part\n"))
	if got, want := idsOf(p.Stories), []string{"STORY-1", "STORY-2", "STORY-../../$(x y)", "US-4"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLimits(t *testing.T) {
	root := t.TempDir()
	write(t, root, "big.md", "")
	if err := os.Truncate(under(root, "big.md"), MaxFileBytes+1); err != nil {
		t.Fatal(err)
	}
	var many, dense strings.Builder
	for i := range MaxStories + 1 {
		fmt.Fprintf(&many, "## STORY-%d\n", i)
	}
	for i := range 2002 {
		fmt.Fprintf(&dense, "- [ ] T%d [P] a\n%s", i, map[bool]string{true: "## Next\n"}[i == 1000])
	}
	write(t, root, "many.md", many.String())
	write(t, root, "dense.md", dense.String())
	for file, want := range map[string]string{"big.md": "larger than 32 MiB", "many.md": "the limit is 50000", "dense.md": "the limit is 1000000"} {
		if _, err := readPlace(root, file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", file, err, want)
		}
	}
}

func TestWavesAndCriticalPath(t *testing.T) {
	p := must(parseText("p.json", `[{"id":"d","title":"d","dependsOn":["a","c"]}, {"id":"a","title":"a"}, {"id":"b","title":"b"}, {"id":"c","title":"c","dependsOn":["b"]}]`))
	var waves [][]string
	for _, wave := range p.Waves() {
		waves = append(waves, idsOf(wave))
	}
	if got := fmt.Sprint(waves, idsOf(p.CriticalPath())); got != "[[a b] [c] [d]] [b c d]" {
		t.Error(got)
	}
}

// FuzzRead holds that any text gives a whole plan or a usage error, and that a
// mark changes nothing of a plan but that story's being done.
func FuzzRead(f *testing.F) {
	for _, file := range samples() {
		f.Add(string(file.Data), strings.HasSuffix(file.Name, ".json"))
	}
	f.Add("[X] T0\x05", false)
	f.Fuzz(func(t *testing.T, text string, isJSON bool) {
		file := map[bool]string{false: "p.md", true: "p.json"}[isJSON]
		p, err := parseText(file, text)
		if err != nil {
			if fault.Code(err) != fault.ExitUsage || !strings.HasPrefix(err.Error(), file) {
				t.Fatalf("the error is %v", err)
			}
			return
		}
		if len(p.CriticalPath()) != len(p.Waves()) {
			t.Fatalf("%d waves, and a critical path of %d", len(p.Waves()), len(p.CriticalPath()))
		}
		criteriaPart(p.Stories)
		story := p.Stories[len(text)%len(p.Stories)]
		if p.MarkFile == "" || p.Format == Ralphex && len(story.Criteria) == 0 {
			return
		}
		src := must(newSource(file, text))
		after := must(parseText(file, must(src.edited(must(p.markEdits(src, story, !story.Marked))))))
		story.Marked = !story.Marked
		if diff := cmp.Diff(describe(p), describe(after)); diff != "" || after.Story(story.ID).Text != story.Text {
			t.Fatalf("marking %s changed the plan:\n%s", story.ID, diff)
		}
	})
}

// FuzzReadBuild does the same for the files of a Ridgeline build, and for the
// checks that compare its documents.
func FuzzReadBuild(f *testing.F) {
	f.Add("---\ndepends_on: [x]\n---\n# A\n- Prefer `a` over b. See §2\n- No a\n- `a.go` — new\n", `{"phases": [{"id": "01-a", "status": "failed"}]}`)
	f.Add("# A\n", `{"phases": {"01-a": "complete"}}`)
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, text, state string) {
		const build = ".ridgeline/builds/b"
		write(t, root, build+"/phases/01-a.md", text)
		write(t, root, build+"/state.json", state)
		plans, err := readPlace(root, build)
		if err != nil {
			return
		}
		_, parsed, _ := readMarkdown(root, build+"/phases/01-a.md")
		doc := document{"d.md", parsed.Blocks}
		contradictions(doc, doc)
		staleCitations(doc, doc)
		for _, b := range doc.blocks {
			specClaims(b)
		}
		done := !plans[0].Stories[0].Marked
		if _, err := plans[0].Mark(root, "01-a", done); err == nil && must(readPlace(root, build))[0].Stories[0].Marked != done {
			t.Fatalf("the state is %s", content(root, build+"/state.json"))
		}
	})
}
