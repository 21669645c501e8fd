package pipeline

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/workspace"
	"github.com/sluice/sluice/stages/check"
)

// judge runs the full tier on the commit: in the user's tree where that is the
// same thing, since its dependencies are installed, or else in a worktree.
func (p pushed) judge(ctx context.Context, repo *git.Repo) (*checklist.Report, error) {
	why := "the work tree differs from it"
	if p.isOnDisk(ctx, repo) {
		here := check.Options{Dir: repo.Root}
		result, err := check.Full(ctx, here)
		if err != nil || !result.Verdict.OK() {
			return verdictOf(result, err)
		}
		ignored, err := check.IgnoredInputs(ctx, here)
		if err != nil {
			return nil, err
		}
		if len(ignored) > 0 {
			why = "the checks read " + strings.Join(ignored[:min(len(ignored), 5)], ", ") + ", which git ignores"
		} else if result.Reused || p.isOnDisk(ctx, repo) { // an edit may have come just before the run
			return verdictOf(result, nil)
		}
	}

	var report *checklist.Report
	err := workspace.Borrow(ctx, repo, workspace.Setup{}, p.commit, p.commit, func(w *workspace.Workspace) (err error) {
		report, err = p.judgeIn(ctx, repo, w)
		return err
	})
	if err == nil && !report.Verdict.OK() {
		report.Next = append(report.Next, "The commit was checked in a new worktree, since "+why+
			". If the checks need files that are not committed, make them with setup under [sprint] in "+config.FileName+".")
	}
	return report, err
}

func (p pushed) judgeIn(ctx context.Context, user *git.Repo, w *workspace.Workspace) (*checklist.Report, error) {
	cfg, err := config.Load(w.Root)
	if err != nil {
		return nil, err
	}
	// The logs must outlive the worktree.
	logs := filepath.Join(user.Root, git.ReportFolder, "logs", "checks", "push-"+p.commit[:12])
	options := check.Options{Dir: w.Root, Config: cfg, WBS: p.name, LogDir: logs}
	status, err := check.Status(ctx, options)
	if err != nil {
		return verdictOf(nil, err)
	}
	if !status.Reuse {
		checklist.Progress(ctx, "checking %s in a new worktree", p.name)
		if _, err := user.ReportDir(); err != nil || os.RemoveAll(logs) != nil {
			options.LogDir = ""
		}
		if err := w.SetUp(ctx, workspace.Setup{Command: cfg.Sprint.Setup, Log: filepath.Join(logs, "setup.log")}); err != nil {
			return nil, fault.Broke("%w", err).WithFix("Mend setup under [sprint] in %s, or push from a clean checkout of the commit.", config.FileName)
		}
	}
	return verdictOf(check.Full(ctx, options))
}

// verdictOf lets through a commit that has no pipeline, such as one of gh-pages.
func verdictOf(result *check.Result, err error) (*checklist.Report, error) {
	switch {
	case errors.Is(err, check.ErrNoChecks):
		report := checklist.NewReport(checklist.Row{ID: "pipeline", Label: "the commit has checks", Result: warned(
			"it has no Go module and declares no check, so it goes unchecked", byHand("If it should be checked, commit "+config.FileName+"."))})
		return &report, nil
	case err != nil:
		return nil, err
	}
	return &result.Report, nil
}

// isOnDisk reports whether the work tree surely holds the commit's files and,
// apart from ignored ones, no others.
func (p pushed) isOnDisk(ctx context.Context, repo *git.Repo) bool {
	// The commit, not its tree: a check may look at history.
	if head, err := repo.Resolve(ctx, "HEAD"); err != nil || head != p.commit {
		return false
	}
	changes, err := repo.Paths(ctx, "-c", "core.fileMode=true", "-c", "core.checkStat=default", "-c", "core.trustCtime=true",
		"status", "-z", "--porcelain", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
	if err != nil || slices.ContainsFunc(changes, func(change string) bool { return !git.IsScratch(change[len("XY "):]) }) {
		return false
	}
	// Status does not look at a file that is marked assume-unchanged or skip-worktree.
	entries, err := repo.Paths(ctx, "ls-files", "-z", "-v")
	return err == nil && !slices.ContainsFunc(entries, func(entry string) bool { return entry[0] != 'H' })
}
