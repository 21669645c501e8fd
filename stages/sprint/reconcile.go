package sprint

import (
	"cmp"
	"time"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/stages/plan"
)

const defaultAttempts = 3

func attemptsFor(cfg *config.Config, p *plan.Plan) int {
	return cmp.Or(cfg.Sprint.Attempts, p.Attempts, defaultAttempts)
}

// reconcile brings a record into line with the plan and with git, which has the
// last word on what is done. It returns the stories whose commit had landed
// when a run was killed, before the record heard of it.
func reconcile(record *ledger.Record, p *plan.Plan, pl place, attempts int) (landed []*ledger.Story) {
	record.Path, record.Number, record.Theme, record.Branch, record.Base = p.Path, p.Number, p.Theme, pl.branch, pl.base
	known := make(map[string]*ledger.Story, len(record.Stories))
	for _, story := range record.Stories {
		known[story.ID] = story
	}
	stories := make([]*ledger.Story, 0, len(p.Stories))
	for _, s := range p.Stories {
		story := cmp.Or(known[s.ID], &ledger.Story{ID: s.ID})
		delete(known, s.ID)
		digest := s.Digest()
		commit, done := pl.done[s.ID]
		switch {
		case done:
			if finish(story, commit) {
				landed = append(landed, story)
			}
		case story.Digest != digest || story.Status == ledger.Done:
			story.Restart()
		case story.Status != ledger.Escalated || story.Count(ledger.Failed) < attempts:
			story.Status = ledger.Pending
		}
		story.Title, story.DependsOn, story.Digest, story.Dropped = s.Title, s.DependsOn, digest, false
		stories = append(stories, story)
	}
	for _, story := range record.Stories {
		if known[story.ID] == nil {
			continue
		}
		if story.Fix && story.Commit == pl.tip.ID && finish(story, story.Commit) {
			landed = append(landed, story)
		} else if story.Status == ledger.Running {
			story.Status = ledger.Pending
		}
		story.Dropped, stories = !story.Fix, append(stories, story)
	}
	record.Stories = stories
	markBlocked(record, p, pl.done)
	return landed
}

// finish marks a story done, and reports whether its open attempt made it so.
func finish(story *ledger.Story, commit string) (landed bool) {
	if last := story.Last(); last != nil && last.Outcome == "" {
		last.Ended, last.Outcome = time.Now().UTC(), ledger.Stopped
		if landed = story.Commit == commit && commit != ""; landed {
			last.Outcome = ledger.Passed
		}
	}
	story.Status, story.Commit, story.Escalation = ledger.Done, commit, ""
	return landed
}

// markBlocked marks the stories that wait for one that this sprint will not do.
func markBlocked(record *ledger.Record, p *plan.Plan, done plan.Done) {
	stories := byID(record)
	for _, wave := range p.Waves() {
		for _, s := range wave {
			story := stories[s.ID]
			if story.Status != ledger.Pending && story.Status != ledger.Blocked {
				continue
			}
			if story.Status = ledger.Pending; len(blockers(p, s, stories, done)) > 0 {
				story.Status = ledger.Blocked
			}
		}
	}
}

func blockers(p *plan.Plan, s *plan.Story, stories map[string]*ledger.Story, done plan.Done) []string {
	open, ids := p.Waiting(s, done)
	for _, id := range open {
		if p.Story(id) == nil || stories[id].Status == ledger.Escalated || stories[id].Status == ledger.Blocked {
			ids = append(ids, id)
		}
	}
	return ids
}

func byID(record *ledger.Record) map[string]*ledger.Story {
	stories := make(map[string]*ledger.Story, len(record.Stories))
	for _, story := range record.Stories {
		stories[story.ID] = story
	}
	return stories
}
