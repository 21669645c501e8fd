package git

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/sluice/sluice/internal/atomicfile"
)

const (
	// ReportFolder holds what people read, at the root of a work tree.
	ReportFolder = ".sluice"
	// MageOutputFile lies beside a magefile for a moment of each mage run.
	MageOutputFile = "mage_output_file.go"
	// BuildCheckFile is preflight's report, which a Ridgeline build keeps in its folder.
	BuildCheckFile = "build-check.md"
)

// IsScratch reports whether a slash-separated path in a work tree is Sluice's
// or Mage's own. Those belong in no fingerprint, scope or commit.
func IsScratch(file string) bool {
	return path.Base(file) == MageOutputFile || isWithin(file, ReportFolder) || isWithin(file, ".bmad-ralph/logs") ||
		isWithin(file, ".ridgeline/builds") && path.Base(file) == BuildCheckFile
}

func isWithin(file, dir string) bool {
	rest, ok := strings.CutPrefix(file, dir)
	return ok && (rest == "" || rest[0] == '/')
}

// ReportDir makes and returns a folder under [ReportFolder], which ignores itself.
func (r *Repo) ReportDir(elem ...string) (string, error) {
	top := filepath.Join(r.Root, ReportFolder)
	ignore := filepath.Join(top, ".gitignore")
	if text, _ := os.ReadFile(ignore); string(text) != "*\n" {
		if err := atomicfile.Write(ignore, []byte("*\n")); err != nil {
			return "", err
		}
	}
	dir := filepath.Join(top, filepath.Join(elem...))
	return dir, os.MkdirAll(dir, 0o777)
}

// StoreDir returns a path in the place that all work trees share.
func (r *Repo) StoreDir(elem ...string) string {
	return filepath.Join(r.CommonDir, "sluice", filepath.Join(elem...))
}

// LocalDir returns a path in a place that goes when this work tree does.
func (r *Repo) LocalDir(elem ...string) string {
	return filepath.Join(r.GitDir, "sluice", "local", filepath.Join(elem...))
}

// MainLocalDir is the [Repo.LocalDir] of the main work tree.
func (r *Repo) MainLocalDir(elem ...string) string {
	return (&Repo{GitDir: r.CommonDir}).LocalDir(elem...)
}
