package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/sluice/sluice/internal/fault"
)

const everyKey = `plan = "./sprints/"

[[check]]
id = "lint"
run = """
golangci-lint run
echo done"""
light = "golangci-lint run {packages}"
dir = "./api/"
inputs = ["**/*.go", "./docs/"]
writes = ["coverage.out"]
git = true
env = []
tools = ["protoc"]
needs = ["gotest"]
timeout = "90s"
fix = "golangci-lint run --fix"
retry_on = ["database is locked"]
reuse = false

[[check]]
use = "gotest"
args = ["-race"]
exclude = ["examples/**"]

[agent]
use = "claude"
models = ["small", "large"]
idle_timeout = "5m"

[review]
timeout = "1h"
enabled = false

[sprint]
attempts = 2
max_attempts = 40
budget_usd = 25
setup = "npm ci"
protect = ["migrations/**"]
context = ["docs/architecture.md"]
notify = "./notify.sh"
hooks = false
merge = false
`

func mustParse(t *testing.T, text string) *Config {
	t.Helper()
	c, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestEveryKeyInEveryEncoding(t *testing.T) {
	agent := Agent{Use: "claude", Models: []string{"small", "large"}, Timeout: 30 * time.Minute, IdleTimeout: 5 * time.Minute}
	reviewer := agent
	reviewer.Timeout = time.Hour
	want := &Config{
		Plan: "sprints",
		Checks: []Check{
			{ID: "gotest", Use: Gotest, Args: []string{"-race"}, Exclude: []string{"examples/**"}, Dir: ".", Timeout: 30 * time.Minute, Reuse: true},
			{
				ID: "lint", Run: "golangci-lint run\necho done", Light: "golangci-lint run {packages}", Dir: "api",
				Inputs: []string{"**/*.go", "docs/**"}, Writes: []string{"coverage.out"}, Git: true, Env: []string{},
				Tools: []string{"protoc"}, Needs: []string{"gotest"}, Timeout: 90 * time.Second,
				Fix: "golangci-lint run --fix", RetryOn: []string{"database is locked"},
			},
		},
		Agent:  agent,
		Review: Review{Agent: reviewer},
		Sprint: Sprint{
			Attempts: 2, MaxAttempts: 40, BudgetUSD: 25, Setup: "npm ci", Protect: []string{"migrations/**"},
			Context: []string{"docs/architecture.md"}, Notify: "./notify.sh",
		},
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(everyKey)
	for name, text := range map[string]string{
		"clean": everyKey, "BOM": "\ufeff" + everyKey, "CRLF": strings.ReplaceAll(everyKey, "\n", "\r\n"), "UTF-16": utf16,
	} {
		if diff := cmp.Diff(want, mustParse(t, text)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestDefaults(t *testing.T) {
	got, err := Load(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	builtin := func(use Builtin, minutes time.Duration) Check {
		return Check{ID: string(use), Use: use, Dir: ".", Timeout: minutes * time.Minute, Reuse: true}
	}
	want := &Config{
		Implicit: true,
		Checks:   []Check{builtin(Gofmt, 10), builtin(Govet, 10), builtin(Gomod, 10), builtin(Gotest, 30)},
		Agent:    Agent{Timeout: 30 * time.Minute},
		Review:   Review{Agent: Agent{Timeout: 30 * time.Minute}, Enabled: true},
		Sprint:   Sprint{Hooks: true, Merge: true},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAnotherReviewerInheritsNoModels(t *testing.T) {
	got := mustParse(t, "agent = {use = 'claude', models = ['small'], timeout = '1m'}\nreview.command = './review'").Review.Agent
	if diff := cmp.Diff(Agent{Command: "./review", Timeout: time.Minute}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestErrorsGiveLineAndFix(t *testing.T) {
	// Two good checks, with text that looks like keys and headers, fill lines 1 to 12.
	const two = "[[check]] # a = [\nid = 'a'\nrun = '''\nx=1\n[[ -n $x ]] && echo 'a''''\ntimeout = '1m'\n" +
		"[[check]]\nid = \"b\"\nrun = \"echo \\\"=\\\"\"\ninputs = [\n  '#', \"[a]\",\n]\n"
	const third = two + "[[check]]\nid = 'c'\nrun = 'true'\n" // the next line is 16
	for _, test := range []struct{ text, message, fix string }{
		{third + "timout = '1m'\n" + "[[check]]\nuse = 'gofmt'", `:16: unknown key "timout" in [[check]]`, `Did you mean "timeout"?`},
		{third + "timeout = 60\n[[check]]\nuse = 'gofmt'\ntimeout = '1m'", ":16: timeout must be a duration", `"10m"`},
		{third + "timeout = '-1s'", ":16: timeout must be a duration", `"10m"`},
		{third + "Needs = []", `:16: unknown key "Needs"`, `"needs"?`},
		{third + "plan = 'x'", `:16: unknown key "plan"`, "belongs at the top"},
		{third + "[check.env]\nA = 'b'", ":16: env must be a list", `["a", "b"]`},
		{third + "inputs = 'src/**'", ":16: inputs must be a list", `["src/**"]`},
		{third + "inputs = []", ":16: inputs is empty", "whole tree"},
		{third + "inputs = [1]", ":16: inputs has an item that is not text", "quotes"},
		{third + "inputs = ['src/[a']", ":16: inputs has", "Close each"},
		{third + "inputs = ['!vendor/**']", "cannot be negated", "exclude"},
		{third + `inputs = ['src\**']`, "backslash is no separator", "/"},
		{third + "exclude = ['a/../../b']", "outside the repository", "root"},
		{third + "dir = '/tmp'", ":16: dir has", "root"},
		{third + "inputs = ['*.go']\nwrites = ['*.go']", ":17: writes has", "fix"},
		{third + "writes = ['.']", "covers the check's inputs", "fix"},
		{third + "env = ['A=1']", "not the name of a variable", "NAME=value"},
		{third + "retry_on = ['']", "retry_on has an empty item", "Remove"},
		{third + "reuse = 'no'", "reuse must be true or false", "true"},
		{third + "light = 'echo \"a'", ":16: light is not valid shell", "bash"},
		{third + "args = ['-v']", ":16: args is only for a built-in", "run"},
		{third + "use = 'gofmt'", ":15: a check has both use and run", "two checks"},
		{third + "needs = ['bb']", `:16: "c" needs "bb"`, "a, b, c"},
		{third + "needs = ['c']", "c -> c", "Remove"},
		{third + "needs = ['d']\n[[check]]\nid = 'd'\nrun = 'x'\nneeds = ['a', 'c']", ":20: the checks need each other: c -> d -> c", "Remove"},
		{two + "[[check]]\nid = 'c'", ":13: a check has neither", "run ="},
		{two + "[[check]]\nrun = 'x'", ":13: a check with run has no id", "id ="},
		{two + "[[check]]\nrun = 'x'\nid = 'A'", `:15: the id "A" is already taken on line 2`, "own"},
		{two + "[[check]]\nrun = 'x'\nid = '../c'", ":15: \"../c\" is not a valid id", "letter"},
		{two + "[[check]]\nid = 'c'\nrun = 'lint {files}'", ":15: {files} is expanded only in light", "light"},
		{two + "[[check]]\nuse = 'govte'", `:14: use cannot be "govte"`, `"govet"?`},
		{two + "[[check]]\nuse = 'govet'\nlight = 'x'", ":15: a check has both use and light", "Remove"},
		{"check = [\n{use = 'gofmt'},\n{use = 'vet'}]", `:3: use cannot be "vet"`, `"govet"?`},
		{"\n[[checks]]\nuse = 'gofmt'", `:2: unknown key "checks"`, `"check"?`},
		{"\n[check]\nuse = 'gofmt'", ":2: check must be a list of tables", "[[check]]"},
		{"\nagnet.use = 'claude'", `:2: unknown key "agnet"`, `"agent"?`},
		{"agent = 'claude'", ":1: agent must be one table", "[agent]"},
		{"[agent]\nuse = 'claude'\ncommand = 'x'", ":3: use and command", "Keep one"},
		{"[agent]\ncommand = ' '", ":2: command is empty", "value"},
		{"[sprint]\nattempts = 0", ":2: attempts must be a whole number", "3"},
		{"[sprint]\nbudget_usd = nan", ":2: budget_usd must be a number above 0", "25.0"},
		{"[sprint]\ncontext = ['../notes.md']", ":2: context has", "root"},
		{"\n\nplan = sprints", ":3: ", "quotes"},
		{"a = " + strings.Repeat("{a = ", 100_000), ":1: keys or values are nested too deeply", "bracket"},
		{strings.Repeat("a.", 100_000) + "a = 1", ":1: keys or values are nested too deeply", "bracket"},
		{strings.Repeat("\n", MaxSize+1), "larger than 1 MiB", "scripts"},
	} {
		_, err := Parse([]byte(test.text))
		if fault.Code(err) != fault.ExitUsage || !strings.Contains(err.Error(), test.message) || !strings.Contains(fault.Fix(err), test.fix) {
			t.Errorf("%.80q:\ngot  %v (%s)\nwant %s (%s)", strings.TrimPrefix(test.text, two), err, fault.Fix(err), test.message, test.fix)
		}
	}
}

func TestWhatIsNotAFileIsNotTheDefault(t *testing.T) {
	folder, link := t.TempDir(), t.TempDir()
	if err := os.Mkdir(filepath.Join(folder, FileName), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("gone", filepath.Join(link, FileName)); err != nil {
		t.Fatal(err)
	}
	for _, root := range []string{folder, link} {
		if _, err := Load(root); fault.Code(err) != fault.ExitUsage {
			t.Errorf("got %v, want a fault of usage", err)
		}
	}
}

func TestEachCheckFollowsItsNeeds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tables := make([]string, rapid.IntRange(1, 8).Draw(t, "checks"))
		for i := range tables {
			var needs strings.Builder
			for j := range i {
				if rapid.Bool().Draw(t, "needs") {
					fmt.Fprintf(&needs, "'c%d',", j)
				}
			}
			tables[i] = fmt.Sprintf("[[check]]\nid = 'c%d'\nrun = 'true'\nneeds = [%s]\n", i, &needs)
		}
		c, err := Parse([]byte(strings.Join(rapid.Permutation(tables).Draw(t, "order"), "")))
		if err != nil || len(c.Checks) != len(tables) {
			t.Fatalf("got %+v, %v", c, err)
		}
		var before []string
		for _, check := range c.Checks {
			for _, need := range check.Needs {
				if !slices.Contains(before, need) {
					t.Fatalf("%s comes before its need %s", check.ID, need)
				}
			}
			before = append(before, check.ID)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(everyKey)
	f.Add("check = [{use = 'gofmt', a.b = \"\"\"x\"\"\"\"}]\n[agent.'=']")
	f.Fuzz(func(t *testing.T, text string) {
		if top, err := decode(text); err == nil && len(top.doc.keys) != len(top.doc.lines) {
			t.Errorf("%d keys, but %d lines", len(top.doc.keys), len(top.doc.lines))
		}
		if _, err := Parse([]byte(text)); err != nil && (fault.Code(err) != fault.ExitUsage || fault.Fix(err) == "") {
			t.Errorf("%v is not a fault of usage with a fix", err)
		}
	})
}
