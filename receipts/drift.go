package receipts

import (
	"context"
	"slices"
	"strings"
	"time"
)

// Drift is a file that is not, or at some moment was not, as it had been.
type Drift struct {
	File
	Restored bool // it is again as it was
}

// Settle waits, for a few milliseconds at most on most file systems, until any
// write to a file of t would show in [Tree.DriftSince]. It returns a moment
// that the change time of each later write is past.
func (t *Tree) Settle(ctx context.Context) time.Time {
	select {
	case <-ctx.Done():
	case <-time.After(time.Until(t.quietAt)):
	}
	return fileSystemNow()
}

// DriftSince returns the files that differ from those of an earlier scan, or
// were touched in between. One that was made and removed again is not among them.
func (t *Tree) DriftSince(before *Tree) []Drift {
	moved := t.movedFolders(before)
	var drift []Drift
	pair(before.files, t.files, func(old, now *File) {
		switch {
		case now == nil:
			drift = append(drift, Drift{File: *old})
		case old == nil || old.Digest != now.Digest:
			drift = append(drift, Drift{File: *now})
		case old.stamp != now.stamp || slices.ContainsFunc(moved, func(dir string) bool { return strings.HasPrefix(now.Path, dir) }):
			drift = append(drift, Drift{File: *now, Restored: true})
		}
	})
	return drift
}

// movedFolders finds those that were moved away and back, which leaves no
// mark on the files in them.
func (t *Tree) movedFolders(before *Tree) []string {
	shifts := make(map[string]int64, len(before.folders))
	for _, f := range before.folders {
		shifts[f.prefix] = f.shift
	}
	var moved []string
	for _, f := range t.folders {
		if shift, ok := shifts[f.prefix]; ok && f.shift != shift && f.shift != 0 && f.prefix != "" {
			moved = append(moved, f.prefix)
		}
	}
	return moved
}
