package project

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/sluice/sluice/internal/config"
)

// proposed returns a line for each check of the file that Detect would write,
// as the loader reads it back, and one for its setup.
func proposed(t *testing.T, files map[string]string) (lines []string) {
	t.Helper()
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	p := Detect(tree, slices.Collect(maps.Keys(files)))
	cfg, err := config.Parse([]byte(p.TOML()))
	if err != nil {
		t.Fatalf("%v in\n%s", err, p.TOML())
	}
	for _, c := range cfg.Checks {
		line := strings.TrimSpace(fmt.Sprintf("%s in %s: %s%s", c.ID, c.Dir, c.Use, c.Run))
		if c.Light != "" {
			line += " (light)"
		}
		if c.Exclude != nil {
			line += fmt.Sprint(" excludes ", c.Exclude)
		}
		if c.Needs != nil {
			line += fmt.Sprint(" needs ", c.Needs)
		}
		lines = append(lines, line)
	}
	for _, unread := range p.Unread {
		file, _, _ := strings.Cut(unread, ":")
		lines = append(lines, "unread "+file)
	}
	return append(lines, "setup: "+cfg.Sprint.Setup)
}

func TestDetect(t *testing.T) {
	for name, test := range map[string]struct {
		files map[string]string
		want  []string
	}{
		"Go with a linter and a front end": {
			map[string]string{
				"go.mod": "", ".golangci.yml": "", "tools/go.mod": "", "testdata/go.mod": "", "examples/a/package.json": `{"scripts": {"test": "x"}}`,
				"my web/package.json": "\ufeff" + `{"scripts": {"lint": "eslint", "test": "vitest run"}}`, "my web/yarn.lock": "",
			},
			[]string{
				"gofmt in .: gofmt", "govet in .: govet", "gomod in .: gomod", "gotest in .: gotest",
				"golangci in .: golangci-lint run (light)", "tools:golangci in tools: golangci-lint run (light)",
				"my-web:lint in my web: yarn run lint (light)", "my-web:test in my web: yarn run test",
				"setup: (cd './my web' && yarn install)",
			},
		},
		"scripts that cannot be checks": {
			map[string]string{"package-lock.json": "", "package.json": `{"scripts": {
				"test": "echo \"Error: no test specified\" && exit 1", "lint": "eslint --fix", "type-check": "tsc"}}`},
			[]string{"type-check in .: npm run type-check (light)", "setup: npm ci"},
		},
		"pnpm workspaces that build, in a cycle": {
			map[string]string{
				"package.json":           `{"scripts": {"test": "pnpm -r test", "lint": "eslint", "build": "pnpm -r build"}}`,
				"pnpm-workspace.yaml":    "packages:\r\n  # all\r\n  - 'libs/*'\r\n  - \"apps/**\"\r\n  - '!apps/old'\r\nother:\r\n  - docs\r\n",
				"apps/core/package.json": `{"name": "app", "scripts": {"test": "x"}, "dependencies": {"a": "1"}}`,
				"apps/old/package.json":  `{"scripts": {"test": "x"}}`,
				"docs/package.json":      `{"scripts": {"test": "x"}}`,
				"libs/b/package.json":    `{"name": "b", "scripts": {"test": "pnpm build && x"}, "devDependencies": {"a": "1"}}`,
				"libs/core/package.json": `{"name": "a", "scripts": {"pretest": "pnpm build", "test": "x"}, "dependencies": {"b": "1"}}`,
			},
			[]string{
				"lint in .: pnpm run lint (light)",
				"b:test in libs/b: pnpm run test (light) excludes [apps/core]",
				"core:test-2 in libs/core: pnpm run test (light) excludes [apps/core] needs [b:test]",
				"core:test in apps/core: pnpm run test (light) needs [b:test core:test-2]",
				"setup: pnpm install && pnpm run build",
			},
		},
		"Yarn's other form": {
			map[string]string{
				"package.json":   `{"packageManager": "yarn@4.1.0", "workspaces": {"packages": ["./a"]}, "scripts": {"test": "jest"}}`,
				"a/package.json": `{"scripts": {"test": "jest"}}`,
			},
			[]string{"test in .: yarn run test", "a:test in a: yarn run test (light)", "setup: yarn install"},
		},
		"Rust and Python": {
			map[string]string{
				"Cargo.toml": "", "crates/a/Cargo.toml": "", "py/uv.lock": "",
				"py/pyproject.toml": "[tool.ruff.lint]\n[dependency-groups]\ndev = ['pytest']", "package.json": "{",
			},
			[]string{
				"rustfmt in .: cargo fmt --all --check (light)", "clippy in .: cargo clippy --workspace --all-targets (light)",
				"cargo-test in .: cargo test --workspace", "py:ruff in py: uv run ruff check (light)", "py:pytest in py: uv run pytest",
				"unread package.json", "setup: ",
			},
		},
	} {
		if diff := cmp.Diff(test.want, proposed(t, test.files)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestAVeryLargeWorkspaceIsCheckedFromItsRoot(t *testing.T) {
	files := map[string]string{"package.json": `{"workspaces": ["p/*"], "scripts": {"test": "turbo test"}}`}
	for i := range maxWorkspaces + 1 {
		files[fmt.Sprintf("p/%d/package.json", i)] = `{"scripts": {"test": "x", "lint": "y"}}`
	}
	want := []string{
		"test in .: npm run test (light)", "workspaces:lint in .: npm run lint --workspaces --if-present",
		"setup: npm install --no-package-lock",
	}
	if diff := cmp.Diff(want, proposed(t, files)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
