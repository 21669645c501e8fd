package plan

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/git"
)

// Done maps the id of each done story to the commit that finished it, or to ""
// where only the plan's own mark says so.
type Done map[string]string

// Has reports whether the story is done.
func (d Done) Has(id string) bool {
	_, done := d[id]
	return done
}

// CommitMessage words the commit that makes a story done. [Plan.Done] looks for
// its trailer.
func (p *Plan) CommitMessage(s *Story) string {
	return fmt.Sprintf("%s%s %s\n\n%s %s %s %s\n", p.subjectPrefix(), s.ID, headline(s.Title), storyTrailer, s.ID, p.Identity, s.fingerprint())
}

func (p *Plan) subjectPrefix() string { return fmt.Sprintf("feat(sprint-%d): ", p.Number) }

// Done returns the stories of this plan and of its earlier sprints that are done
// at ref: those with a commit that no revert has undone, and those that the plan
// marked as done when it was loaded. A ref that names no commit has no stories.
//
// A revert by hand reopens a story if its message keeps git's own "This reverts
// commit" line. After the first call, the cost is that of the commits made since.
func (p *Plan) Done(ctx context.Context, repo *git.Repo, ref string) (Done, error) {
	entries, err := historyAt(ctx, repo, ref)
	if err != nil {
		return nil, err
	}
	return p.doneIn(ctx, repo, entries, undone(entries)), nil
}

func (p *Plan) doneIn(ctx context.Context, repo *git.Repo, entries []entry, gone map[string]bool) Done {
	done := Done{}
	for _, sprint := range append(slices.Clip(p.Earlier), p) {
		standing, reverted := map[*Story]string{}, map[*Story]string{}
		for _, c := range sprint.claims(entries) {
			if gone[c.commit] {
				reverted[c.story] = c.commit
			} else {
				standing[c.story] = c.commit
			}
		}
		for _, s := range sprint.Stories {
			delete(done, s.ID) // a later sprint may use an id again
			if commit := standing[s]; commit != "" {
				done[s.ID] = commit
			} else if s.Marked && (reverted[s] == "" || sprint.carriedMark(ctx, repo, reverted[s])) {
				done[s.ID] = ""
			}
		}
	}
	return done
}

// carriedMark reports whether a story's commit held its done mark. Its revert
// then took the mark back, and one that stands now is a person's word. Any other
// mark is merely left over.
func (p *Plan) carriedMark(ctx context.Context, repo *git.Repo, commit string) bool {
	if p.Format == BMADRalph || path.IsAbs(p.MarkFile) {
		return false
	}
	changed, err := repo.Run(ctx, "--literal-pathspecs", "diff-tree", "-r", "--name-only", "--no-commit-id", commit, "--", p.MarkFile)
	return err == nil && changed != ""
}

// claim is a commit that says it finished a story.
type claim struct {
	story  *Story
	commit string
}

// claims returns those on this plan's stories, the oldest of each generation first.
//
// Another clone may know this plan by another generation, if it first saw it
// before or after an edit. Such commits count where most of the stories that
// they finished stand here unchanged.
func (p *Plan) claims(entries []entry) []claim {
	type votes struct {
		claims           []claim
		unchanged, total int
	}
	var own []claim
	var others []*votes
	byIdentity := map[string]*votes{}
	place := p.place() + "-"
	for _, e := range entries {
		if story := p.bySubject(e); story != nil {
			own = append(own, claim{story, e.Commit})
		}
		for _, trailer := range e.Stories {
			words := strings.Fields(trailer)
			n := len(words)
			if n < 3 || !strings.HasPrefix(words[n-2], place) {
				continue
			}
			identity, story := words[n-2], p.Story(strings.Join(words[:n-2], " "))
			same, unchanged := story.recognises(words[n-1])
			if identity == p.Identity {
				if same {
					own = append(own, claim{story, e.Commit})
				}
				continue
			}
			v := byIdentity[identity]
			if v == nil {
				v = &votes{}
				byIdentity[identity], others = v, append(others, v)
			}
			v.total++
			if same {
				v.claims = append(v.claims, claim{story, e.Commit})
			}
			if unchanged {
				v.unchanged++
			}
		}
	}
	var adopted []claim
	for _, v := range others {
		if 2*v.unchanged > v.total {
			adopted = append(adopted, v.claims...)
		}
	}
	return append(adopted, own...)
}

// recognises compares the story with an earlier fingerprint. Under a new title
// and a new body, an id has passed to another story.
func (s *Story) recognises(fingerprint string) (same, unchanged bool) {
	if s == nil {
		return false, false
	}
	now := s.fingerprint()
	title, body, _ := strings.Cut(fingerprint, ".")
	return strings.HasPrefix(now, title+".") || strings.HasSuffix(now, "."+body), now == fingerprint
}

// bySubject returns the story of a commit that bmad-ralph made, or nil.
func (p *Plan) bySubject(e entry) *Story {
	if p.Format != BMADRalph || len(e.Stories) > 0 {
		return nil
	}
	rest, found := strings.CutPrefix(e.Subject, p.subjectPrefix())
	if !found {
		return nil
	}
	id, _, _ := strings.Cut(rest, " ")
	return p.Story(strings.TrimSuffix(id, ":"))
}

// Open returns the stories that are not done, in order.
func (p *Plan) Open(done Done) []*Story {
	return slices.DeleteFunc(slices.Clone(p.Stories), func(s *Story) bool { return done.Has(s.ID) })
}

// Current returns the index of the sprint to work on: the first with a story
// that is not done at ref, or else the last. In a bmad-ralph project it is the
// one that the state names.
func Current(ctx context.Context, repo *git.Repo, plans []*Plan, ref string) (int, error) {
	if len(plans) == 1 {
		return 0, nil
	}
	if state := plans[0].BMAD; state != nil {
		if at := slices.IndexFunc(plans, func(p *Plan) bool { return p.Number >= state.CurrentSprint }); at >= 0 {
			return at, nil
		}
		return len(plans) - 1, nil
	}
	entries, err := historyAt(ctx, repo, ref)
	if err != nil {
		return 0, err
	}
	gone := undone(entries)
	for i, p := range plans {
		alone := *p
		alone.Earlier = nil
		if len(p.Open(alone.doneIn(ctx, repo, entries, gone))) > 0 {
			return i, nil
		}
	}
	return len(plans) - 1, nil
}

// Waiting is readiness for the default role: it returns the story's dependencies
// that are not done, and those that name no story. The story may start when both
// are empty. Its wording is no reason to refuse it.
func (p *Plan) Waiting(s *Story, done Done) (open, unknown []string) {
	for _, id := range s.DependsOn {
		switch {
		case p.lookUp(id) == nil:
			unknown = append(unknown, id)
		case !done.Has(id):
			open = append(open, id)
		}
	}
	return open, unknown
}
