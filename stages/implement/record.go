package implement

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/workspace"
)

const (
	maxErrorBytes    = 12 << 10
	maxListedChanges = 100
)

// keep makes tree the attempt's work and puts it under the attempt's ref.
func (t *trial) keep(ctx context.Context, base, tree string) error {
	commit, err := t.Repo.Keepsake(ctx, tree, base, fmt.Sprintf("wip: attempt %d at %s", t.entry.Number, t.job.Record.ID))
	if err != nil {
		return err
	}
	var ref string
	t.Book.View(func(r *ledger.Record) {
		ref = fmt.Sprintf("refs/sluice/%s/%s/%d", ledger.Key(r.Plan), git.RefWord(t.job.Record.ID), t.seq)
	})
	if err := t.Repo.SetRef(ctx, ref, commit); err != nil {
		return err
	}
	if t.changes, err = t.Repo.TreeChanges(ctx, base, tree); err != nil {
		return err
	}
	t.tree = tree
	listed := make([]string, min(len(t.changes), maxListedChanges))
	for i := range listed {
		listed[i] = t.changes[i].String()
	}
	if more := len(t.changes) - len(listed); more > 0 {
		listed = append(listed, fmt.Sprintf("and %d more", more))
	}
	return t.Book.Update(func(*ledger.Record) {
		t.entry.Base, t.entry.Commit, t.entry.Ref, t.entry.Changes = base, commit, ref, listed
	})
}

// enter records the stage that the attempt has reached.
func (t *trial) enter(stage ledger.Stage) error {
	return t.Book.Update(func(*ledger.Record) { t.entry.Stage, t.entry.Worktree = stage, "" })
}

// conclude ends the attempt with the judgement that err holds. After any other
// error the attempt stays open, and the next run judges the same work.
func (t *trial) conclude(ctx context.Context, err error) error {
	refused := asRejection(err)
	switch {
	case err == nil:
		return t.end(ctx, ledger.Passed, "")
	case refused == nil || ctx.Err() != nil:
		return err
	case t.starved || t.entry.From != "":
		return t.end(ctx, ledger.Stopped, refused.text+t.aside())
	case refused.conflict:
		return t.end(ctx, ledger.Conflict, refused.text)
	}
	return t.end(ctx, ledger.Failed, refused.text+t.aside())
}

// asRejection returns the fault that err finds with the work, or nil.
func asRejection(err error) *rejection {
	var refused *rejection
	var setup *workspace.SetupError
	if !errors.As(err, &refused) && errors.As(err, &setup) {
		return reject("%v", setup)
	}
	return refused
}

func (t *trial) aside() string {
	if t.note == "" {
		return ""
	}
	return "\n(" + t.note + ")"
}

func (t *trial) end(ctx context.Context, outcome ledger.Outcome, text string) error {
	story := t.job.Record
	err := t.Book.Update(func(*ledger.Record) {
		t.entry.Ended, t.entry.Outcome, t.entry.Error, t.entry.Worktree = time.Now().UTC(), outcome, Excerpt(text, maxErrorBytes), ""
		if outcome != ledger.Passed {
			return
		}
		story.Status, story.Escalation = ledger.Done, ""
		if t.entry.From != "" {
			story.Since = t.seq - 1
		}
	})
	if outcome == ledger.Passed {
		t.progress(ctx, "done")
	} else {
		t.progress(ctx, "attempt %d %s: %s", t.entry.Number, outcome, Headline(text))
	}
	return errors.Join(err, t.Logs.Attempt(t.job.ID, t.entry))
}

// Excerpt returns text, or its start and its end if it is over limit bytes.
func Excerpt(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit*2/3]+"\n[…]\n"+text[len(text)-limit/3:], "")
}

// Headline returns an attempt's error in one line.
func Headline(text string) string {
	line, rest, _ := strings.Cut(text, "\n")
	if strings.HasSuffix(line, errorStands) {
		return line + " " + firstLine(rest)
	}
	return line
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
