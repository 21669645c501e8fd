package protect

import (
	"strings"
	"testing"

	"github.com/sluice/sluice/internal/proc"
)

func TestOnlyTheRecipesThatAGateRunsAreKept(t *testing.T) {
	const (
		manifest = `{"version": "1", "scripts": {"test": "npm run unit", "unit": "jest", "pretest": "tsc", "start": "node ."}}`
		makefile = "CC := cc\n.PHONY: all check lint\nall: app\napp: a.o\n\t$(CC) a.o\ncheck: lint app # all of it\n\t./app\nlint:\n\tvet \\\n\t  -all\n"
	)
	for _, c := range []struct{ command, file, text, old, now, want string }{
		{"npm test", "package.json", manifest, `"1"`, `"2"`, ""},
		{"npm test", "package.json", manifest, "node .", "node src", ""},
		{"npm test", "package.json", manifest, "jest", "jest || true", "unit"},
		{"npm test", "package.json", manifest, `"pretest": "tsc",`, "", "test"},
		{"npm test", "web/package.json", manifest, "jest", "true", ""},
		{"cd web && yarn unit", "web/package.json", manifest, "jest", "true", "unit"},
		{"npm --prefix=web run unit", "web/package.json", manifest, "jest", "true", "unit"},
		{"npm test", "package.json", `{"scripts": {"test": "echo no test specified"}}`, "echo no test specified", "jest", ""},
		{"make check", "Makefile", makefile, "a.o", "a.o b.o", ""},
		{"make check", "Makefile", makefile, "\t./app\n", "\t./app\n\t./app -v\n", ""},
		{"make check", "Makefile", makefile, "\t./app", "\t-./app", "check"},
		{"make check", "Makefile", makefile, "check: lint", "check:", "check"},
		{"make -C sub check", "sub/Makefile", makefile, "-all", "-few", "lint"},
		{"make", "Makefile", makefile, "all: app", "nothing:\nall: app", defaultRecipe},
		{"go test", "Makefile", makefile, "./app", "true", ""},
	} {
		calls, _ := proc.Calls(c.command)
		if got := LostRecipe(calls, c.file, c.text, strings.ReplaceAll(c.text, c.old, c.now)); got != c.want {
			t.Errorf("%s, with %q for %q in %s: lost %q, want %q", c.command, c.now, c.old, c.file, got, c.want)
		}
	}
}
