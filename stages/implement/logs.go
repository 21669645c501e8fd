package implement

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"time"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/proc"
)

// Logs says where people find what a sprint did.
type Logs struct {
	Sprint string // the file with a line for each attempt; escalations lie beside it
	Detail string // the folder for the output of agents and checks
}

// Escalation returns the path of a story's escalation log.
func (l Logs) Escalation(id string) string {
	return filepath.Join(filepath.Dir(l.Sprint), "escalation-"+git.RefWord(id)+".md")
}

// Attempt adds the line of an attempt that has ended.
func (l Logs) Attempt(id string, a *ledger.Attempt) error {
	line := fmt.Sprintf("%s %s attempt %d %s at %s (%s, cost %s)", a.Ended.Format(time.RFC3339), id, a.Number,
		a.Outcome, a.Stage, a.Ended.Sub(a.Started).Round(100*time.Millisecond), a.Spend)
	if a.Error != "" {
		line += ": " + Headline(a.Error)
	}
	log, err := proc.AppendLog(l.Sprint)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(log, proc.Plain(line))
	return errors.Join(err, log.Close())
}

func (t *trial) logDir() string {
	return filepath.Join(t.Logs.Detail, git.RefWord(t.job.ID), strconv.Itoa(t.seq))
}

func (w *worker) progress(ctx context.Context, format string, args ...any) {
	checklist.Progress(ctx, "%s: %s", w.job.ID, fmt.Sprintf(format, args...))
}
