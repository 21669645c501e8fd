package git

import (
	"context"
	"strings"

	"github.com/sluice/sluice/internal/proc"
)

// TreeChange is one file that differs between two trees. A rename is two.
type TreeChange struct {
	Path     string
	Status   byte   // 'A', 'D', 'M' or, for another type of file, 'T'
	Old, New string // the objects; all zeros for none
	// Submodule is set where the new tree has a submodule at Path.
	Submodule bool
}

func (c TreeChange) String() string { return string(c.Status) + " " + c.Path }

// TreeChanges lists what differs between two trees or commits.
func (r *Repo) TreeChanges(ctx context.Context, from, to string) ([]TreeChange, error) {
	records, err := r.Paths(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to, "--")
	var changes []TreeChange
	for ; len(records) >= 2; records = records[2:] {
		if f := strings.Fields(records[0]); len(f) == 5 {
			changes = append(changes, TreeChange{Path: records[1], Status: f[4][0], Old: f[2], New: f[3], Submodule: f[1] == "160000"})
		}
	}
	return changes, err
}

// Blob returns the content of an object, such as "HEAD:go.mod".
func (r *Repo) Blob(ctx context.Context, object string) ([]byte, error) {
	return r.Output(ctx, Call{Args: []string{"cat-file", "blob", object}})
}

// Versions returns a file's text on each side of a change, or "" where it has none.
func (r *Repo) Versions(ctx context.Context, change TreeChange) (before, after string, err error) {
	var old, now []byte
	if change.Status != 'A' {
		old, err = r.Blob(ctx, change.Old)
	}
	if change.Status != 'D' && !change.Submodule && err == nil {
		now, err = r.Blob(ctx, change.New)
	}
	return string(old), string(now), err
}

// Patch returns the start of the diff between two trees or commits, at most
// limit bytes of it, and whether that is all. With files, it covers only those.
func (r *Repo) Patch(ctx context.Context, from, to string, limit int, files ...string) (patch string, whole bool, err error) {
	start := &head{room: limit}
	err = proc.Run(ctx, proc.Cmd{
		Args: append([]string{"git", "--literal-pathspecs", "-c", "core.quotePath=false", "diff-tree", "-p", "-M", from, to, "--"}, files...),
		Dir:  r.Root, Stdout: start, SpareDaemons: true,
	})
	return proc.Plain(start.text.String()), start.room >= 0, err
}

// head is a writer that keeps as much as it has room for.
type head struct {
	room int
	text strings.Builder
}

func (h *head) Write(p []byte) (int, error) {
	h.text.Write(p[:max(min(len(p), h.room), 0)])
	h.room -= len(p)
	return len(p), nil
}
