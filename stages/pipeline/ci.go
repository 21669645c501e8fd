package pipeline

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/atomicfile"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/stages/check"
)

// PublishOptions says which run a report is of.
type PublishOptions struct {
	Dir  string // any folder of the work tree
	Name string // of the run, such as "check:full"; it names the JUnit file too
	// Findings are the lines that the report's rows point at.
	Findings []check.Finding
	// Annotations takes the commands for GitHub Actions; nil for os.Stderr. The
	// runner reads both streams, and this one leaves a JSON report whole.
	Annotations io.Writer
}

// Publish gives a report to a CI system: as JUnit XML under .sluice and, in
// GitHub Actions, as annotations and a job summary.
func Publish(ctx context.Context, o PublishOptions, report *checklist.Report) error {
	repo, err := git.Open(ctx, o.Dir)
	if err != nil {
		return err
	}
	err = writeJUnit(repo, o.Name, report)
	if os.Getenv("GITHUB_ACTIONS") != "true" {
		return err
	}
	if o.Annotations == nil {
		o.Annotations = os.Stderr
	}
	_, annotating := io.WriteString(o.Annotations, annotations(repo.Root, report, o.Findings))
	return errors.Join(err, annotating, appendSummary(jobSummary(o.Name, report)))
}

// Tier is [check.Light], [check.Full] or [check.Recheck].
type Tier func(context.Context, check.Options) (*check.Result, error)

// Published returns a tier that also does [Publish] under the given name. A run
// that ends in an error is published as one, so that no earlier pass stands in
// for it. Where publishing fails, the verdict holds and a progress line says so.
func Published(name string, tier Tier) Tier {
	return func(ctx context.Context, o check.Options) (*check.Result, error) {
		result, err := tier(ctx, o)
		run := PublishOptions{Dir: o.Dir, Name: strings.TrimSpace(name + " " + o.Shard)}
		if err != nil {
			stopped := refused(err)
			stopped.State = checklist.Errored
			report := checklist.NewReport(checklist.Row{ID: "error", Label: name, Result: stopped})
			_ = Publish(ctx, run, &report) // err says more than that could
			return result, err
		}
		run.Findings = result.Findings
		if err := Publish(ctx, run, &result.Report); err != nil {
			checklist.Progress(ctx, "the report for CI was not written: %v", err)
		}
		return result, nil
	}
}

func writeJUnit(repo *git.Repo, name string, report *checklist.Report) error {
	document := junit(name, report)
	file := git.RefWord(strings.NewReplacer(":", "-", " ", "-", "/", "-of-").Replace(name)) + ".junit.xml"
	// An answer from a receipt is the same as the last, and so costs one read.
	if old, _ := os.ReadFile(filepath.Join(repo.Root, git.ReportFolder, file)); bytes.Equal(old, document) {
		return nil
	}
	dir, err := repo.ReportDir()
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, file), document)
}

func appendSummary(markdown string) error {
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(markdown)
	return errors.Join(err, file.Close())
}

// account returns a row's detail and its fix.
func account(row checklist.Row) string {
	text := strings.TrimRight(row.Detail, "\n")
	if fix := row.Fix.Command + row.Fix.ByHand; fix != "" {
		text += "\nfix: " + fix
	}
	return strings.TrimLeft(text, "\n")
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(s), "\n")
	return line
}
