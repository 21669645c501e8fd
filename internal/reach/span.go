package reach

import (
	"fmt"
	"slices"
	"strings"
)

// span is the subtests of a test whose names sort from From up to To. An empty
// bound is open, so the zero span is the whole test. The spans of a test leave
// out no name, not even one that is yet to be written.
type span struct{ From, To string }

func (s span) isWhole() bool { return s == span{} }

// unit names what a pass is kept for: a test, or a span of it.
func (s span) unit(test string) string {
	if s.isWhole() {
		return test
	}
	return test + "/" + s.From + "/" + s.To
}

// flags returns the arguments that run this span of tests.
func (s span) flags(tests []string) []string {
	flags := []string{"-test.run=" + pattern(tests)}
	if s.From != "" {
		flags[0] += "/" + atLeast(s.From)
	}
	if s.To != "" {
		flags = append(flags, "-test.skip="+pattern(tests)+"/"+atLeast(s.To))
	}
	return flags
}

// atLeast matches the names that do not sort before bound. A list of names would
// not do: package testing compiles the pattern anew for each subtest.
func atLeast(bound string) string {
	rest := ""
	for _, r := range slices.Backward([]rune(bound)) {
		rest = fmt.Sprintf(`(?:[^\x00-\x{%x}]|\x{%[1]x}%s)`, r, rest)
	}
	return "^" + rest
}

// spans returns the parts in which a test runs, or none where it runs whole.
func (r *record) spans(test string) (spans []span) {
	from := ""
	for _, cut := range r.Cuts[test] {
		spans, from = append(spans, span{from, cut}), cut
	}
	if len(spans) > 0 {
		spans = append(spans, span{From: from})
	}
	return spans
}

func (r *record) setCuts(test string, cuts []string) {
	if r.Cuts == nil {
		r.Cuts = map[string][]string{}
	}
	r.Cuts[test] = cuts
}

// maySplit reports whether the user's arguments leave -test.skip free for spans.
func maySplit(args []string) bool {
	return !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-test.skip") })
}
