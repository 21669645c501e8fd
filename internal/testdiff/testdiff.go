// Package testdiff says, from their text alone, which tests a change may have
// weakened. A change that only adds tests has no findings, and one that touches
// no test file costs nothing.
package testdiff

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/gotool"
)

// Finding is one change to a test that was there before.
type Finding struct {
	File string
	// Test is a Go test's name. It is "" where any test may be affected: of the
	// package in Go, of the file otherwise.
	Test string
	How  How
}

// How says what happened to a test.
type How string

// The ways in which a test changes.
const (
	Removed  How = "was removed"
	Skipped  How = "has a new skip"
	Edited   How = "had lines changed or removed"
	Extended How = "had lines added"
	Moved    How = "has another file or build constraint"
	Support  How = "has changed helpers or set-up"
	Thinned  How = "has fewer tests"
)

func (f Finding) String() string {
	if f.Test == "" {
		return f.File + " " + string(f.How)
	}
	return f.File + ": " + f.Test + " " + string(f.How)
}

// IsGoTest reports whether the go command takes tests from file.
func IsGoTest(file string) bool { return strings.HasSuffix(file, "_test.go") && !gotool.Skipped(file) }

var (
	otherTestFile = lazy(`(^|/)(test_[^/]*|[^/]*[._-](test|spec)|[^/]*Tests?|(tests?|__tests__|spec)/.*)\.(py|[cm]?[jt]sx?|rb|rs|java|kt|cs|php|sh|bats|exs|swift|c|cc|cpp)$`)
	declaration   = lazy(`(?m)^\s*((it|test|describe)(\.\w+)*\s*[("']|(async )?def test|#\[(tokio::)?test\]|@[Tt]est\b|\[(Fact|Test)\])`)
	skip          = lazy(`\.(Skip(f|Now)?|skip\w*|todo|only)\b|\bx(it|test|describe)\(|\bxfail\b|#\[ignore|@(Disabled|Ignore|skip)`)
)

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// IsOtherTest reports whether file is named as a test in a language other than Go.
func IsOtherTest(file string) bool {
	return path.Ext(file) != ".go" && !gotool.Skipped(file) && otherTestFile().MatchString(file)
}

// Compare returns the findings among changes.
func Compare(ctx context.Context, repo *git.Repo, changes []git.TreeChange) ([]Finding, error) {
	var findings []Finding
	packages := map[string]*goPackage{}
	for _, change := range changes {
		isGo := IsGoTest(change.Path)
		if !isGo && (change.Status == 'A' || !IsOtherTest(change.Path)) {
			continue
		}
		before, after, err := repo.Versions(ctx, change)
		if err != nil {
			return nil, err
		}
		if !isGo {
			findings = append(findings, Finding{File: change.Path, How: compareOther(change, before, after)})
			continue
		}
		dir := path.Dir(change.Path)
		if packages[dir] == nil {
			packages[dir] = &goPackage{}
		}
		packages[dir].add(change.Path, before, after)
	}
	for _, dir := range slices.Sorted(maps.Keys(packages)) {
		findings = append(findings, packages[dir].findings()...)
	}
	return findings, nil
}

func compareOther(change git.TreeChange, before, after string) How {
	switch {
	case change.Status == 'D':
		return Removed
	case count(declaration(), after) < count(declaration(), before) && count(skip(), after) <= count(skip(), before):
		return Thinned
	}
	return compareText(before, after)
}

func compareText(before, after string) How {
	if count(skip(), after) > count(skip(), before) {
		return Skipped
	}
	lines := map[string]int{}
	for line := range strings.Lines(after) {
		lines[strings.TrimSpace(line)]++
	}
	for line := range strings.Lines(before) {
		line = strings.TrimSpace(line)
		if lines[line]--; lines[line] < 0 && line != "" {
			return Edited
		}
	}
	return Extended
}

func count(pattern *regexp.Regexp, text string) int { return len(pattern.FindAllStringIndex(text, -1)) }
