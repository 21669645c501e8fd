package implement

import (
	"context"
	"path"
	"slices"

	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/gotool"
)

const ignoredCode = "guard \"ignored code\": `ignore %s` in %s takes %s out of the checks\nRemove that line, and make the checks pass with that code."

// guardIgnores rejects a new ignore line in a go.mod that hides Go code which was
// there before. Many a story names go.mod, so it has to name the folder.
func (t *trial) guardIgnores(ctx context.Context) error {
	for _, change := range t.changes {
		if change.Status == 'D' || !gotool.IsModuleFile(change.Path) {
			continue
		}
		lines, err := t.newIgnoreLines(ctx, change)
		if err != nil {
			return err
		}
		if len(lines) == 0 || t.cameFromBase(ctx, change) {
			continue
		}
		dir := path.Dir(change.Path)
		files, err := t.Repo.Paths(ctx, "--literal-pathspecs", "ls-tree", "-r", "-z", "--name-only", t.entry.Base, "--", dir)
		if err != nil {
			return err
		}
		files = slices.DeleteFunc(files, func(file string) bool { return !gotool.Formats(file) })
		for _, line := range lines {
			if hidden := slices.IndexFunc(files, func(file string) bool { return gotool.Hides(dir, line, file) }); hidden >= 0 {
				return reject(ignoredCode, line, change.Path, files[hidden])
			}
		}
	}
	return nil
}

// newIgnoreLines leaves out those whose folder the story names.
func (t *trial) newIgnoreLines(ctx context.Context, change git.TreeChange) ([]string, error) {
	before, after, err := t.Repo.Versions(ctx, change)
	old := gotool.IgnoreLines([]byte(before))
	return slices.DeleteFunc(gotool.IgnoreLines([]byte(after)), func(line string) bool {
		folder := path.Clean(line)
		return slices.Contains(old, line) || folder != "." && t.names(folder)
	}), err
}
