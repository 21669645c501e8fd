package reach_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sluice/sluice/internal/reach"
)

const (
	allOfApp = "app.TestLimit app.TestTotal"
	allOfLib = "lib.ExampleAdd lib.TestAdd lib.TestCachedA lib.TestCachedB lib.TestClamp lib.TestDouble lib.TestFixture " +
		"lib.TestGreeting lib.TestHook lib.TestLarge lib.TestLine lib.TestListing lib.TestMode lib.TestPage lib.TestRoll lib.TestWhere"
	allOfE2E    = "e2e.TestNothing e2e.TestTool"
	libAndApp   = allOfApp + " " + allOfLib
	removedFile = "\x00"
)

type editCase struct{ name, file, old, with, want string }

func checkSelections(t *testing.T, p *project, cases []editCase) {
	t.Helper()
	for _, c := range cases {
		if c.with == removedFile {
			p.write(c.file, nil)
		} else {
			p.replace(c.file, c.old, c.with)
		}
		if got := p.selected(); got != c.want {
			t.Errorf("%s selects\n\t%s\nwant\n\t%s", c.name, got, c.want)
		}
		p.undo()
	}
}

func sampleProject(t *testing.T) *project {
	t.Helper()
	archive, err := os.ReadFile("testdata/select.txtar")
	if err != nil {
		t.Fatal(err)
	}
	_, files, _ := strings.Cut(string(archive), "\n\n")
	return newProject(t, files)
}

func TestSelectionWithNoRecord(t *testing.T) {
	t.Parallel()
	p := sampleProject(t)
	p.commit()
	checkSelections(t, p, []editCase{
		{"a function", "lib/lib.go", "a + b", "b + a", libAndApp},
		{"a comment", "lib/lib.go", "// Add adds.", "// Add\n// sums.", ""},
		{"an example's output", "lib/example_test.go", "Output: 4", "Output: 5", allOfLib},
		{"a document", "README.md", "", "More.\n", ""},
		{"a program that a test builds", "tool/main.go", `"tool"`, `"loot"`, allOfE2E},
		{"a file outside any package", "shared/rates.txt", "7", "8", "app? e2e? lib?"},
	})
}

func TestSelectionFromARecord(t *testing.T) {
	t.Parallel()
	p := sampleProject(t)
	p.pass()
	p.commit()
	checkSelections(t, p, []editCase{
		{"a function", "lib/lib.go", "a + b", "b + a", "app.TestTotal lib.ExampleAdd lib.TestAdd lib.TestDouble"},
		{"a function that no test runs", "lib/lib.go", "return 0", "return 1", ""},
		{"a function behind a sync.Once", "lib/lib.go", "return 42", "return 41", "lib.TestCachedA lib.TestCachedB"},
		{"a new function", "lib/lib.go", "", "\nfunc New() {}\n", ""},
		{"a new function that hides a built-in", "lib/lib.go", "", "\nfunc min(a, b int) int { return a }\n", libAndApp},
		{"a constant", "lib/lib.go", "Limit = 10", "Limit = 11", "app.TestLimit lib.TestClamp"},
		{"a constant's place in its group", "lib/lib.go", "Small = iota", "Small = iota; Medium", "lib.TestLarge"},
		{"an embedded type's tag", "lib/lib.go", `json:"x"`, `json:"y"`, "lib.TestLine"},
		{"a new method", "lib/point.go", "", "package lib\n\nfunc (Point) String() string { return \"\" }\n", "lib.TestLine"},
		{"a variable", "lib/lib.go", `"hello"`, `"hi"`, "lib.TestGreeting"},
		{"a function in a variable", "lib/lib.go", "return 1 }", "return 2 }", "lib.TestHook"},
		{"an initialiser with effects", "lib/lib.go", "", "\nvar _ = Unused()\n", libAndApp},
		{"init", "lib/lib.go", "ready = true", "ready = false", libAndApp},
		{"a new init", "lib/lib.go", "", "\nfunc init() {}\n", libAndApp},
		{"what an import name stands for", "lib/lib.go", `"math/rand"`, `rand "m/app"`, libAndApp},
		{"an import for its effects", "lib/lib.go", `"sync"`, `"sync"; _ "image/png"`, libAndApp},
		{"a build tag", "lib/tagged.go", "!fancy", "fancy", "e2e.TestTool lib.TestMode"},
		{"a directive", "lib/lib.go", "// Add adds.", "//go:noinline", "app.TestTotal lib.ExampleAdd lib.TestAdd lib.TestDouble"},
		{"a comment", "lib/lib.go", "// Add adds.", "// Add sums.", ""},
		{"a comment that moves lines", "lib/lib.go", "// Add adds.", "// Add\n// sums.", "lib.TestWhere"},
		{"a comment in an example", "lib/example_test.go", "Two and two", "Four", ""},
		{"an example's output", "lib/example_test.go", "Output: 4", "Output: 5", "lib.ExampleAdd"},
		{"a test", "lib/lib_test.go", "Add(1, 2)", "Add(2, 1)", "lib.TestAdd"},
		{"a new test", "lib/lib_test.go", "", "\nfunc TestNew(t *testing.T) {}\n", "lib.TestNew"},
		{"a new TestMain", "lib/lib_test.go", "", "\nfunc TestMain(m *testing.M) {}\n", allOfLib},
		{"an embedded file", "lib/page.txt", "page", "leaf", "e2e.TestTool lib.TestPage"},
		{"a fixture", "lib/testdata/in.txt", "input", "other", "e2e.TestTool lib.TestFixture"},
		{"a new fixture", "lib/testdata/new.txt", "", "new", "e2e.TestTool lib.TestListing"},
		{"a deleted fixture", "lib/testdata/in.txt", "", removedFile, "e2e.TestTool lib.TestFixture lib.TestListing"},
		{"a file that an initialiser reads", "shared/rates.txt", "7", "8", allOfApp + " e2e.TestTool"},
		{"a deleted source file", "lib/tagged.go", "", removedFile, "lib.TestMode"},
		{"a syntax error", "lib/lib.go", "a + b", "a +", libAndApp},
		{"go.mod", "go.mod", "go 1.27", "go 1.21", allOfApp + " " + allOfE2E + " " + allOfLib},
		{"a document", "README.md", "", "More.\n", ""},
		{"a program that a test builds", "tool/main.go", `"tool"`, `"loot"`, "e2e.TestTool"},
		{"a program that none builds", "other/main.go", `"other"`, `"else"`, ""},
	})

	p.replace("lib/lib.go", "a + b", "b + a")
	edit, packages := p.edit()
	if got := edit.Select(reach.TestOptions{Packages: packages, Salt: "another environment"}).Selected(); len(got) != len(strings.Fields(libAndApp)) {
		t.Errorf("another salt selects only %v", got)
	}
	records, _ := filepath.Glob(filepath.Join(p.store, "*"))
	for _, record := range records {
		text, _ := os.ReadFile(record)
		if err := os.WriteFile(record, []byte(strings.ReplaceAll(string(text), `"body"`, `"blind"`)), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got := p.selected(); got != libAndApp {
		t.Errorf("damaged records select only %s", got)
	}
}
