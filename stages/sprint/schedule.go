package sprint

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"

	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/stages/implement"
	"github.com/sluice/sluice/stages/plan"
)

const maxIdleStories = 3

// schedule runs the stories that are ready, up to workers at once, until none
// is left. After an error it starts no more, but lets the others finish what
// has been paid for.
func (r *run) schedule(ctx context.Context, workers int) (stop error) {
	type outcome struct {
		story *plan.Story
		err   error
	}
	outcomes := make(chan outcome)
	queue := slices.DeleteFunc(r.plan.Open(r.done), func(s *plan.Story) bool { return r.records[s.ID].Status == ledger.Escalated })
	var running []*plan.Story
	for idle := 0; ; {
		for stop == nil && len(running) < workers {
			i := slices.IndexFunc(queue, func(s *plan.Story) bool { return r.ready(s) && !slices.ContainsFunc(running, sharesFile(s)) })
			if i < 0 {
				break
			}
			if idle >= maxIdleStories {
				stop = errIdle
				break
			}
			story := queue[i]
			queue, running = slices.Delete(queue, i, i+1), append(running, story)
			go func() { outcomes <- outcome{story, r.stories.Run(ctx, r.job(story))} }()
		}
		if len(running) == 0 {
			return stop
		}
		ended := <-outcomes
		running = slices.DeleteFunc(running, func(s *plan.Story) bool { return s == ended.story })
		record := r.records[ended.story.ID]
		stop = cmp.Or(stop, errors.Join(ended.err, r.noteEnd(record)))
		if idle++; record.Status != ledger.Escalated || !implement.Idle(record.Current()) {
			idle = 0
		}
	}
}

func (r *run) job(story *plan.Story) implement.Job {
	return implement.Job{Story: story, Record: r.records[story.ID], Message: r.plan.CommitMessage(story), Licence: implement.Licence(story)}
}

func (r *run) ready(story *plan.Story) bool {
	open, unknown := r.plan.Waiting(story, r.done)
	return len(open)+len(unknown) == 0
}

func sharesFile(a *plan.Story) func(*plan.Story) bool {
	return func(b *plan.Story) bool {
		return slices.ContainsFunc(a.Files, func(f plan.File) bool {
			return slices.ContainsFunc(b.Files, func(g plan.File) bool { return path.Clean(f.Path) == path.Clean(g.Path) })
		})
	}
}

// noteEnd tells the other stories, and bmad-ralph, how a story ended.
func (r *run) noteEnd(story *ledger.Story) (err error) {
	switch {
	case story.Fix:
	case story.Status == ledger.Done:
		if r.done[story.ID] = story.Commit; r.plan.BMAD != nil {
			_, err = r.plan.Mark(r.repo.Root, story.ID, true)
		}
	case story.Status == ledger.Escalated:
		_, err = r.plan.BMAD.Escalated(r.repo.Root)
		err = errors.Join(err, r.book.Update(func(record *ledger.Record) { markBlocked(record, r.plan, r.done) }))
	}
	return err
}
