// Package pipeline puts Sluice into a project's routine: its first
// configuration, a check of the set-up, git's and agents' hooks, and the files
// that a CI system reads.
//
// It overwrites nothing that it did not write, and whatever it installs it can
// take out again.
package pipeline

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/gotool"
)

// Options says which repository to work on. The zero value is the current one.
type Options struct {
	Dir string // any folder of the work tree
}

func passed(detail string) checklist.Result {
	return checklist.Result{State: checklist.Passed, Detail: detail}
}

func skipped(kind, why string) checklist.Result {
	return checklist.Result{State: checklist.Skipped, Kind: kind, Detail: why}
}

func warned(detail string, fix checklist.Fix) checklist.Result {
	return checklist.Result{State: checklist.Warned, Detail: detail, Fix: fix}
}

func failed(detail string, fix checklist.Fix) checklist.Result {
	return checklist.Result{State: checklist.Failed, Detail: detail, Fix: fix}
}

// refused turns an error into a failure if it carries a fix. One that does not
// is the machine's doing.
func refused(err error) checklist.Result {
	if fix := fault.Fix(err); fix != "" {
		return failed(err.Error(), byHand(fix))
	}
	return checklist.Result{State: checklist.Errored, Detail: err.Error()}
}

func byHand(step string) checklist.Fix { return checklist.Fix{ByHand: step} }

// shown returns a path as a report gives it: from the root, where it lies under it.
func shown(repo *git.Repo, path string) string {
	if rel, err := filepath.Rel(repo.Root, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return path
}

func exists(repo *git.Repo, file string) bool {
	_, err := os.Lstat(filepath.Join(repo.Root, filepath.FromSlash(file)))
	return err == nil
}

const declareOne = "Add a [[check]] with an id and a command to run to " + config.FileName + "."

// hasChecks reports whether the full tier has anything to run on these files.
func hasChecks(cfg *config.Config, files []string) bool {
	return len(cfg.Checks) > 0 && (!cfg.Implicit || slices.ContainsFunc(files, gotool.IsModuleFile))
}

// sourceFiles lists the files that git tracks or would track.
func sourceFiles(ctx context.Context, repo *git.Repo) ([]string, error) {
	files, err := repo.Paths(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	deleted, err := repo.Paths(ctx, "ls-files", "-z", "--deleted")
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool {
		_, gone := slices.BinarySearch(deleted, file)
		return gone || git.IsScratch(file)
	}), err
}
