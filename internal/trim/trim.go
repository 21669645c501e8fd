// Package trim keeps a folder of disposable entries within bounds.
package trim

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Limits bounds a folder. A zero field sets no bound.
type Limits struct {
	Count int
	Bytes int64 // the newest entry stays, whatever its size
	Idle  time.Duration
}

// Folder removes the least recently modified entries of dir until it is within
// limits, and returns how many went. Past Count it goes a fifth below it, so
// that the next calls have nothing to do.
func Folder(dir string, limits Limits) (removed int, err error) {
	entries, _ := os.ReadDir(dir)
	keep := len(entries)
	if limits.Count > 0 && keep > limits.Count {
		keep = limits.Count - limits.Count/5
	} else if limits.Bytes == 0 && limits.Idle == 0 {
		return 0, nil
	}
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for i, info := range infos {
		path := filepath.Join(dir, info.Name())
		if limits.Bytes > 0 {
			total += size(path)
		}
		if i >= keep || i > 0 && total > limits.Bytes || limits.Idle > 0 && time.Since(info.ModTime()) > limits.Idle {
			err = errors.Join(err, os.RemoveAll(path))
			removed++
		}
	}
	return removed, err
}

func size(path string) (total int64) {
	_ = filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			total += info.Size()
		}
		return nil
	})
	return total
}
