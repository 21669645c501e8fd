// Package protect knows the files that judge a change, and that the change
// therefore may not touch. Paths are slash-separated, from the repository's root.
package protect

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sluice/sluice/internal/config"
)

// defaults matches the pipeline, magefiles, secrets, and the configuration of linters and CI.
const defaults = "{" + config.FileName + ",**/{[mM]agefile.go,magefiles/**,.env*," +
	".golangci.*,staticcheck.conf,revive.toml,.eslintrc*,.eslintignore,eslint.config.*,.prettierrc*,.prettierignore,biome.json,biome.jsonc," +
	"ruff.toml,.ruff.toml,.flake8,.pylintrc,mypy.ini,clippy.toml,.clippy.toml,.rubocop.yml,.shellcheckrc}," +
	".pre-commit-config.yaml,lefthook.y*ml,.lefthook.y*ml,.husky/**,.githooks/**," +
	".github/workflows/**,.github/actions/**,.gitlab-ci.yml,.circleci/**,.ci/**,.buildkite/**,.travis.yml,Jenkinsfile,azure-pipelines.yml}"

// ByDefault reports whether a file is protected in every project.
func ByDefault(file string) bool {
	return !IsFixture(file) && doublestar.MatchUnvalidated(defaults, file)
}

// By reports whether one of patterns matches a file or a folder that holds it.
func By(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(path.Join(pattern, "**"), file)
	})
}

// IsFixture reports whether a file lies under a testdata folder.
func IsFixture(file string) bool { return strings.Contains("/"+file, "/testdata/") }
