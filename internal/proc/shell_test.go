package proc_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sluice/sluice/internal/proc"
)

func TestPrograms(t *testing.T) {
	for script, want := range map[string]string{
		`test -z "$(gofmt -l .)"`:                        "gofmt",
		`A=1 env B=2 timeout -s KILL 5m "lint" | tee x`:  "env timeout lint tee",
		`find . -exec shellcheck {} +; xargs -I % fmt %`: "find shellcheck xargs fmt",
		`bash -ec 'cd web && ./build'`:                   "bash ./web/build",
		`(cd a; ./x); ./y`:                               "./a/x ./y",
		`f() { vet; }; f; command -v absent; $TOOL`:      "vet",
	} {
		if got, err := proc.Programs(script); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: %q, %v; want %s", script, got, err, want)
		}
	}
}

func TestTemplatePassesEachWordUnchanged(t *testing.T) {
	words := []string{"a=b", "", "two words", "$(id)", "it's", "\"", "\n", "é", "\xff", "*", "~", "{files}", "#", "if", "{a,b}", "-x=~"}
	for _, script := range []string{`printf '%s\0' {files}`, `files=1; : ${files}; : "$(echo {files})"; printf '%s\0' {files}`} {
		template, err := proc.ParseTemplate(script, "{files}")
		if err != nil {
			t.Fatal(err)
		}
		out, err := proc.Output(t.Context(), proc.Cmd{Args: proc.Shell(template.Expand(map[string][]string{"{files}": words})[0])})
		if got := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"); err != nil || !slices.Equal(got, words) {
			t.Errorf("%s: %q, %v", script, got, err)
		}
	}
	for _, script := range []string{`x "{files}"`, `sh -c 'x {files}'`, "cat <<E\n{files}\nE"} {
		if _, err := proc.ParseTemplate(script, "{files}"); err == nil {
			t.Errorf("%s: a quoted placeholder was taken", script)
		}
	}
}
