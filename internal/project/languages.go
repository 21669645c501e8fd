package project

import (
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/proc"
)

func (s *survey) golang() {
	modules, _ := gotool.ModuleFiles(s.tree, s.files)
	var linters []config.Check
	for _, file := range modules {
		if dir := path.Dir(file); s.lintsWithGolangci(dir) && !isSample(file) {
			const run = "golangci-lint run"
			lint := command(dir, "golangci", run, false)
			lint.Light, lint.Fix = run+" {packages}", run+" --fix"
			linters = append(linters, lint)
		}
	}
	if len(modules) == 0 {
		return
	}
	var builtins []config.Check
	for _, use := range []config.Builtin{config.Gofmt, config.Govet, config.Gomod, config.Gotest} {
		builtins = append(builtins, config.Check{ID: string(use), Use: use})
	}
	source := modules[0]
	if len(modules) > 1 {
		source = fmt.Sprintf("%d Go modules", len(modules))
	}
	s.add(source, builtins...)
	s.add("the golangci-lint configuration", linters...)
}

// lintsWithGolangci looks upwards for a configuration, as golangci-lint does.
func (s *survey) lintsWithGolangci(dir string) bool {
	return s.has(dir, ".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json") ||
		dir != "." && s.lintsWithGolangci(path.Dir(dir))
}

func (s *survey) rust(dir string) {
	format := command(dir, "rustfmt", "cargo fmt --all --check", true)
	format.Fix = "cargo fmt --all"
	s.add(path.Join(dir, "Cargo.toml"), format,
		command(dir, "clippy", "cargo clippy --workspace --all-targets", true),
		command(dir, "cargo-test", "cargo test --workspace", false))
}

func (s *survey) python(dir string) {
	file := path.Join(dir, "pyproject.toml")
	meta, err := toml.DecodeFS(s.tree, file, &struct{}{})
	if err != nil {
		s.unread(file, err)
		return
	}
	runner := ""
	switch {
	case s.has(dir, "uv.lock"):
		runner = "uv run "
	case s.has(dir, "poetry.lock"):
		runner = "poetry run "
		s.Setup = append(s.Setup, within(dir, "poetry install"))
	}
	text, _ := fs.ReadFile(s.tree, file)
	var checks []config.Check
	for _, tool := range []struct {
		name, run, fix string
		used           bool
	}{
		{"ruff", "ruff check", "ruff check --fix", s.has(dir, "ruff.toml", ".ruff.toml")},
		{"black", "black --check .", "black .", false},
		{"mypy", "mypy .", "", s.has(dir, "mypy.ini", ".mypy.ini")},
		{"pytest", "pytest", "", s.has(dir, "pytest.ini", "conftest.py") || strings.Contains(string(text), "pytest")},
	} {
		if tool.used || meta.IsDefined("tool", tool.name) {
			c := command(dir, tool.name, runner+tool.run, tool.name != "pytest")
			if tool.fix != "" {
				c.Fix = runner + tool.fix
			}
			checks = append(checks, c)
		}
	}
	s.add(file, checks...)
}

func (s *survey) unread(file string, err error) {
	s.Unread = append(s.Unread, fmt.Sprintf("%s: %v", file, err))
}

// within returns a command, to be run from the root, that runs script in dir.
func within(dir, script string) string {
	if dir == "." {
		return script
	}
	return "(" + proc.Quote("cd", "./"+dir) + " && " + script + ")"
}
