// Package demo shows a whole sprint. The checks, the guards, the commits and the
// merge are real; only the agent is a script. It needs Go, git and bash.
package demo

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/stages/sprint"
)

const introduction = `This is a real sprint on a small Go project, in %s

The agent is scripted (agent.sh there): no model is called. It says "Done!" after every turn.
  STORY-1.1  is right at once
  STORY-1.2  fails its test, and is right on the second attempt
  STORY-1.3  contradicts STORY-1.1; the agent breaks the tests, deletes them, then edits the pipeline
  STORY-1.4  depends on STORY-1.3

`

const conclusion = `
The demo went as scripted: the sprint merged two stories, and says FAIL because it refused the third.
  The merge:           %s
  The receipt:         %s
  The escalation log:  %s
`

// Run copies the project in the folder source to a scratch folder, which it
// leaves there to be looked at, and runs its sprint. It fails unless the sprint
// goes as the script says.
func Run(ctx context.Context, source string, out io.Writer) error {
	dir, err := os.MkdirTemp("", "sluice-demo-")
	if err != nil {
		return err
	}
	if err := create(ctx, dir, source); err != nil {
		return fmt.Errorf("making the demo project: %w", err)
	}
	fmt.Fprintf(out, introduction, dir)

	var result *sprint.Result
	verdict := checklist.Present(checklist.WithProgram(ctx, "sluice"), checklist.Output{Stdout: out, Stderr: out},
		func(ctx context.Context) (_ *sprint.Result, err error) {
			result, err = sprint.Run(ctx, sprint.Options{Dir: dir})
			return result, err
		})
	if result == nil || result.Verdict == checklist.Errored {
		return verdict
	}
	var got []string
	for _, story := range result.Stories {
		got = append(got, fmt.Sprint(story.Status, " after ", story.Attempts))
	}
	if want := []string{"done after 1", "done after 2", "escalated after 3", "blocked after 0"}; !slices.Equal(got, want) || result.Merge == "" {
		return fmt.Errorf("the demo went wrong: the stories are %q and the merge is %q; want %q and a merge", got, result.Merge, want)
	}
	escalation := result.Stories[2].Escalation
	for _, evidence := range []string{result.Receipt, escalation, filepath.Join(dir, "shout.go")} {
		if _, err := os.Stat(evidence); err != nil {
			return fmt.Errorf("the demo went wrong: %w", err)
		}
	}
	fmt.Fprintf(out, conclusion, proc.Quote("git", "-C", dir, "log", "--graph", "--stat", result.Merge[:12]), result.Receipt, escalation)
	return nil
}

// create makes a repository that does not lean on the user's git settings.
func create(ctx context.Context, dir, source string) error {
	if err := os.CopyFS(dir, os.DirFS(source)); err != nil {
		return err
	}
	repo := &git.Repo{Root: dir}
	for _, args := range [][]string{
		{"init", "-q", "--initial-branch=main", "--template="},
		{"config", "user.name", "Sluice demo"},
		{"config", "user.email", "demo@example.com"},
		{"config", "commit.gpgSign", "false"},
		{"config", "core.autocrlf", "false"},
		{"config", "core.excludesFile", os.DevNull},
		{"config", "core.hooksPath", os.DevNull},
		{"add", "--all"},
		{"commit", "-q", "-m", "Start the project"},
	} {
		if _, err := repo.Run(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}
