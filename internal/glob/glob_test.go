package glob_test

import (
	"path"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"

	"github.com/sluice/sluice/internal/glob"
)

func joined(steps ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(steps), 1, 4), func(s []string) string { return strings.Join(s, "/") })
}

// The shortcuts must never lose a match: a file left out of a key is a false pass.
func TestShortcutsAgreeWithThePlainMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := joined("a", "b", "*", "**", "*.go", "a*", "?", "{a,b/a}", "[ab]", "x.go").Draw(t, "pattern")
		for _, name := range rapid.SliceOfN(joined("a", "b", "ab", "x.go", "[ab]"), 20, 20).Draw(t, "names") {
			want := false
			for above := name; above != "."; above = path.Dir(above) {
				want = want || doublestar.MatchUnvalidated(pattern, above)
			}
			if glob.Match(pattern, name) != want {
				t.Fatalf("Match(%q, %q) is not %v", pattern, name, want)
			}
			if dir := path.Dir(name); want && dir != "." && !glob.MayMatchBelow(pattern, dir) {
				t.Fatalf("%q matches %q, but nothing below %q", pattern, name, dir)
			}
			if !glob.Match(glob.Quote(name), name) {
				t.Fatalf("%q does not match itself, quoted", name)
			}
		}
	})
}
