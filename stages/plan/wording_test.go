package plan

import (
	"strings"
	"testing"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/markdown"
	"github.com/sluice/sluice/internal/proc"
)

func TestUntestable(t *testing.T) {
	for want, criteria := range map[string][]string{
		"vague": {
			"Login works correctly", "The page is fast", "It looks good", "Handles malformed input well", "The UI is intuitive",
			"The API is secure", "It performs well", "The form is User-Friendly", "Sync is very reliable", "`Parse` works as expected",
			"The code is simple and fast",
		},
		"nothing observable": {"Good architecture", "People are happy with it"},
		"": {
			"`Greet(\"Ada\")` returns `Hello, Ada`", "Typecheck passes", "The page is fast: under 200 ms", `It prints "looks good"`,
			"The cookie is marked secure", "Handles YAML as well as config.json", "Unknown users are rejected", "Die Übersicht erscheint",
			"Handles well-formed input by printing it",
		},
	} {
		for _, criterion := range criteria {
			if got := untestable(criterion); !strings.HasPrefix(got, want) || want == "" && got != "" {
				t.Errorf("%q: got %q, want %q", criterion, got, want)
			}
		}
	}
}

func TestContradictions(t *testing.T) {
	doc := func(text string) document { return document{"d.md", must(markdown.Parse(text)).Blocks} }
	for _, tt := range []struct {
		taste, constraint string
		want              bool
	}{
		{"- Prefer classes over functions", "- No classes", true},
		{"- Use `lodash` helpers for lists", "- Never use `lodash` or `ramda`.", true},
		{"Prefer default exports.", "Default exports are forbidden.", true},
		{"- Always use semicolons", "- **Style**: do not use semicolons anywhere", true},
		{"- Prefer functions over classes", "- No classes", false},
		{"- Never use classes", "- No classes", false},
		{"- Use `console.log` in the CLI", "- No `console.log` in library code", false},
		{"- Prefer fewer mocks", "- No mocks", false},
	} {
		if got := len(contradictions(doc(tt.taste), doc(tt.constraint)).Evidence) > 0; got != tt.want {
			t.Errorf("%q against %q: got %t", tt.taste, tt.constraint, got)
		}
	}
}

func TestEveryCommandOfAFenceMustPass(t *testing.T) {
	for script, passes := range map[string]bool{
		"false && true\ntrue":                        false,
		"! true # why\ntrue":                         false,
		"cat <<E && false && true\ntext\nE\ntrue":    false,
		"cd / && true\n! false\ntest \"$PWD\" = /":   true,
		"false || true\ntrue && false &\nwait; true": true,
	} {
		if err := proc.Run(t.Context(), proc.Cmd{Args: proc.Shell(allMustPass(script))}); (err == nil) != passes {
			t.Errorf("%q: %v", allMustPass(script), err)
		}
	}
}

func TestPipelineKnows(t *testing.T) {
	cfg := &config.Config{Checks: []config.Check{{Use: config.Gotest}, {Run: "npm run lint && npm test"}}}
	for script, want := range map[string]bool{
		"go build ./...\ngo test ./...": true, "npm  test": true, "mage check:full": true,
		"go test -race ./...": false, "go vet ./...": false, "npm test && rm -rf dist": false, "test -f x": false,
	} {
		if got := pipelineKnows(cfg, script); got != want {
			t.Errorf("%q: got %t", script, got)
		}
	}
}

func TestSatisfies(t *testing.T) {
	for ranges, want := range map[string]bool{
		">=18": true, ">= 20.11.1": true, "^20.9": true, "20.x": true, "*": true, "^18 || ^20": true, "18 - 20": true,
		">=22": false, "^18": false, "~20.9": false, ">=18 <20": false, ">20": false,
	} {
		if got := satisfies("v20.11.1", ranges); got != want {
			t.Errorf("%q: got %t", ranges, got)
		}
	}
}
