package check

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/proc"
)

// noTestsError reports a command that passed only because it ran no test.
type noTestsError struct{ filter string }

func (e *noTestsError) Error() string {
	if e.filter == "" {
		return "the command names tests, but ran none"
	}
	return "the command names tests, but ran none: no test that passed matches " + e.filter
}

// testCount reads a command's output for whether the tests that it names ran.
type testCount struct {
	names   bool     // it picks tests, by a filter or by a package
	isGo    bool     // and does so with go test
	verbose bool     // each Go test will be listed
	filters []string // the -run patterns that no pass has matched yet

	reported, some bool // a runner gave a count; it was above zero
	passedHere     bool // since the last package's verdict
}

func newTestCount(command string, calls []proc.Call) *testCount {
	c := &testCount{}
	for _, call := range calls {
		if args, ok := goTestArgs(call.Words); ok {
			c.addGoTest(args)
		}
	}
	c.names = c.isGo || !callsProgram(calls, "go") && (strings.Contains(command, "test") || callsProgram(calls, "jest", "mocha"))
	// More output could change what the rest of a pipe makes of it.
	c.verbose = c.isGo && !strings.Contains(command, "| ") && !strings.Contains(command, "-json")
	return c
}

func goTestArgs(words []string) ([]string, bool) {
	i := slices.Index(words, "test")
	return words[i+1:], words[0] == "go" && i > 0 && !gotool.HasFlag(words, "bench", "fuzz", "c", "list")
}

func (c *testCount) addGoTest(args []string) {
	for i, arg := range args {
		name, filter, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if !hasValue && i+1 < len(args) {
			filter = args[i+1]
		}
		switch {
		case strings.HasPrefix(arg, "-") && strings.TrimPrefix(name, "test.") == "run":
			if filter == "^$" { // the usual way to only compile the tests
				return
			}
			if c.isGo = true; !strings.Contains(strings.TrimRight(filter, "$)"), "$") { // else the shell may have a say
				c.filters = append(c.filters, filter)
			}
		case strings.HasPrefix(arg, "./") && arg != "./...":
			c.isGo = c.isGo || !slices.Contains(args, "^$")
		}
	}
}

// goFlags has go test list each test, since a skipped one shows in no other way.
func (c *testCount) goFlags() []string {
	if c.verbose {
		return []string{"-test.v"}
	}
	return nil
}

// summaryPattern matches the count of passes of cargo, jest, vitest, mocha,
// pytest, unittest and node, or the line that they print in its place.
var summaryPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(\d+) pass(?:ed|ing)\b|^[#ℹ] pass (\d+)|^Ran (\d+) tests?|^\s*Tests:?\s+\d+ skipped(?:, \d+ total| \(\d+\))|\b\d+ skipped in |^No tests? (?:files )?found`)
})

func (c *testCount) read(line string) {
	if !c.isGo {
		if match := summaryPattern().FindStringSubmatch(line); c.names && match != nil {
			c.reported, c.some = true, c.some || strings.Trim(match[1]+match[2]+match[3], "0") != ""
		}
		return
	}
	if rest, ok := strings.CutPrefix(strings.TrimSpace(line), "--- PASS: "); ok {
		name, _, _ := strings.Cut(rest, " ")
		c.passedHere = true
		c.filters = slices.DeleteFunc(c.filters, func(filter string) bool { return selects(filter, name) })
	} else if isOK := strings.HasPrefix(line, "ok  \t"); isOK || strings.HasPrefix(line, "?   \t") {
		c.some = c.some || isOK && !strings.Contains(line, "[no tests to run]") && (c.passedHere || !c.verbose)
		c.reported, c.passedHere = true, false
	}
}

// selects reports whether a -run pattern matches a test's name, level by level.
// A pattern that it cannot take apart gets the benefit of the doubt.
func selects(filter, name string) bool {
	levels, names := strings.Split(filter, "/"), strings.Split(name, "/")
	if len(levels) > 1 && strings.Contains(filter, "|") {
		return true
	}
	for i, level := range levels {
		if i == len(names) {
			return false
		}
		if ok, err := regexp.MatchString(strings.ReplaceAll(level, " ", "_"), names[i]); err == nil && !ok {
			return false
		}
	}
	return true
}

func (c *testCount) check() error {
	switch {
	case !c.names || !c.reported:
	case c.verbose && len(c.filters) > 0:
		return &noTestsError{c.filters[0]}
	case !c.some:
		return &noTestsError{}
	}
	return nil
}
