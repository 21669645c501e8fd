package implement

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/markdown"
)

const rules = `## How your work is judged

Edit the files in the current folder. Do not commit, stash or switch branch: Sluice commits what you leave, once the
project's checks and the story's verification pass on it. Files that git ignores are deleted before that.

Unless the story names them, do not change pipeline.toml, magefiles, linter or CI configuration, .env files or the scripts
and make targets that the checks run, and do not remove or skip a test. Never change the plan or tick its boxes. Each of these
fails the attempt.

Before you finish, check your work against each acceptance criterion, one by one, and run the verification.
`

// retriesShown bounds the prompt, however many attempts a story is given.
const retriesShown = 4

// prompt returns what the agent is told. dropped is earlier work that no longer fits.
func (w *worker) prompt(dropped string) string {
	var p strings.Builder
	fmt.Fprintf(&p, "Implement this one story, and nothing else.\n\n# %s: %s\n\n%s\n\n", w.job.ID, w.job.Title, strings.TrimSpace(w.job.Text))
	section := func(title, body string) { p.WriteString(markdown.Titled(title, body)) }
	section("The goal of the sprint", w.Plan.Goal)
	section("Read first", markdown.List(w.ws.Locate(slices.Concat(w.Plan.Context, w.Config.Sprint.Context))))
	section("Dependencies are declared in", markdown.List(w.ws.Manifests()))
	section("Commands that must pass", markdown.CodeBlock("bash", strings.Join(w.commands(), "\n")))
	section("Also protected", markdown.List(w.Config.Sprint.Protect))
	p.WriteString(rules + "\n")

	var retries []*ledger.Attempt
	for _, a := range w.job.Record.Current() {
		if a.Outcome != ledger.Stopped {
			retries = append(retries, a)
		}
	}
	if len(retries) > 0 {
		section("This is a retry", "The folder holds the work of the last attempt; `git diff` shows it. "+
			"Find the root cause of the errors below first, and only then edit. Do not repeat what has failed.")
	}
	for _, a := range retries[max(0, len(retries)-retriesShown):] {
		section(fmt.Sprintf("Error of attempt %d", a.Number), markdown.CodeBlock("text", a.Error))
	}
	section("Work to do again", markdown.CodeBlock("text", dropped))
	if last := w.job.Record.Last(); last != nil && last.Outcome == ledger.Stopped && len(last.Changes) > 0 {
		section("Unfinished work", fmt.Sprintf("An attempt was cut short. `git show %s` shows how far it got; take from it what is good.", last.Ref))
	}
	return p.String()
}

// commands returns what the agent may run to check its own work.
func (w *worker) commands() []string {
	commands := slices.Clone(w.job.Verify)
	for _, c := range w.Config.Checks {
		switch c.Use {
		case "":
			commands = append(commands, c.Run)
		case config.Gofmt:
			commands = append(commands, "gofmt -l .")
		case config.Govet:
			commands = append(commands, "go vet ./...")
		case config.Gomod:
			commands = append(commands, "go mod tidy")
		case config.Gotest:
			commands = append(commands, strings.Join(slices.Concat([]string{"go test"}, c.Args, []string{"./..."}), " "))
		}
	}
	return commands
}
