package check

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/trim"
)

// The bounds of the checks' logs. The newest run's stay, whatever their size.
const (
	maxLoggedRuns = 50
	maxLogBytes   = 256 << 20
)

func newRunID() string {
	return time.Now().UTC().Format("20060102T150405Z-") + strings.ToLower(rand.Text()[:6])
}

// logDir makes the folder for a run's logs: a temporary one where the usual
// place cannot be written.
func logDir(repo *git.Repo, runID string) string {
	dir, err := repo.ReportDir("logs", "checks", runID)
	if err != nil {
		dir = filepath.Join(os.TempDir(), "sluice-logs-"+runID)
		_ = os.Mkdir(dir, 0o700) // without it, the checks run with no log
	}
	return dir
}

func (p *pipeline) makeLogDir() string {
	if p.LogDir != "" && os.MkdirAll(p.LogDir, 0o777) == nil {
		return p.LogDir
	}
	return logDir(p.repo, p.runID())
}

func trimLogs(repo *git.Repo, idle time.Duration) (int, error) {
	dir := filepath.Join(repo.Root, git.ReportFolder, "logs", "checks")
	return trim.Folder(dir, trim.Limits{Count: maxLoggedRuns, Bytes: maxLogBytes, Idle: idle})
}

// shown returns a path as the user would type it. One that goes to another
// program, as under LogDir, stays absolute.
func (p *pipeline) shown(abs string) string {
	here, _ := os.Getwd()
	if rel, err := filepath.Rel(here, abs); err == nil && filepath.IsLocal(rel) && p.LogDir == "" {
		return rel
	}
	return abs
}
