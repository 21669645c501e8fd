package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/phrase"
)

// index gives the stories their last touches, and refuses a repeated id.
func (p *Plan) index() error {
	if len(p.Stories) > MaxStories {
		return fault.Usage("%s has %d stories, and the limit is %d", p.Path, len(p.Stories), MaxStories).WithFix("Split it into sprints.")
	}
	p.byID = make(map[string]*Story, len(p.Stories))
	edges := 0
	for _, s := range p.Stories {
		s.tidy()
		s.Source = cmp.Or(s.Source, p.Path)
		if first := p.Story(s.ID); first != nil {
			return fault.Usage("%s:%d: the id %s is repeated: it is also on line %d", s.Source, max(s.Line, first.Line), s.ID, min(s.Line, first.Line)).
				WithFix("Give each story an id of its own.")
		}
		p.byID[strings.ToLower(s.ID)] = s
		edges += len(s.DependsOn)
	}
	if edges > MaxDependencies {
		return fault.Usage("%s has %d dependencies, implied ones included, and the limit is %d", p.Path, edges, MaxDependencies).
			WithFix("Split it into sprints.")
	}
	return nil
}

// tidy makes the id and the title one line each.
func (s *Story) tidy() {
	s.ID = oneLine(s.ID)
	s.Title = cmp.Or(oneLine(s.Title), s.ID)
}

// link spells each dependency as its story does, and refuses a cycle.
func (p *Plan) link() error {
	for _, s := range p.Stories {
		ids := make([]string, 0, len(s.DependsOn))
		seen := map[string]bool{}
		for _, id := range s.DependsOn {
			id = oneLine(id)
			target := p.lookUp(id)
			if target == nil {
				target = p.lookUp("STORY-" + id)
			}
			if target != nil {
				id = target.ID
				if s.group != "" && !saysNone(s.group) && s.group == target.group && p.Story(id) == target {
					p.note(s.Source, s.Line, "%s depends on %s of its own parallel group, and will wait for it", s.ID, id)
				}
			}
			if !seen[id] {
				seen[id], ids = true, append(ids, id)
			}
		}
		s.DependsOn = ids
	}
	p.measure()
	if cycle := p.cycle(); cycle != nil {
		return fault.Usage("%s:%d: the dependencies form a cycle: %s", cycle[0].Source, cycle[0].Line, phrase.Abridge(idsOf(cycle), " -> ", 20)).
			WithFix("Remove one of these dependencies.")
	}
	return nil
}

// inOrder makes each story depend on all of the group before its own.
func inOrder(groups [][]*Story) {
	for i := 1; i < len(groups); i++ {
		before := idsOf(groups[i-1])
		for _, s := range groups[i] {
			s.DependsOn = before
		}
	}
}

func idsOf(stories []*Story) []string {
	ids := make([]string, len(stories))
	for i, s := range stories {
		ids[i] = s.ID
	}
	return ids
}

// measure gives a depth to each story that is neither in a cycle nor behind one.
func (p *Plan) measure() {
	waits := make(map[*Story]int, len(p.Stories))
	dependants := make(map[*Story][]*Story, len(p.Stories))
	var ready []*Story
	for _, s := range p.Stories {
		for _, id := range s.DependsOn {
			if target := p.Story(id); target != nil {
				waits[s]++
				dependants[target] = append(dependants[target], s)
			}
		}
		if waits[s] == 0 {
			s.depth, ready = 1, append(ready, s)
		}
	}
	// Breadth first, so the dependency that frees a story is its deepest.
	for i := 0; i < len(ready); i++ {
		for _, s := range dependants[ready[i]] {
			if waits[s]--; waits[s] == 0 {
				s.depth, ready = ready[i].depth+1, append(ready, s)
			}
		}
	}
}

// dependencyAt returns the first of a story's dependencies with the given depth.
func (p *Plan) dependencyAt(s *Story, depth int) *Story {
	for _, id := range s.DependsOn {
		if target := p.Story(id); target != nil && target.depth == depth {
			return target
		}
	}
	return nil
}

// cycle returns a chain of stories that ends where it starts, or nil.
func (p *Plan) cycle() []*Story {
	start := slices.IndexFunc(p.Stories, func(s *Story) bool { return s.depth == 0 })
	if start < 0 {
		return nil
	}
	var chain []*Story
	position := map[*Story]int{}
	for s := p.Stories[start]; ; s = p.dependencyAt(s, 0) {
		if at, seen := position[s]; seen {
			return append(chain[at:], s)
		}
		position[s], chain = len(chain), append(chain, s)
	}
}

// Waves groups the stories so that each depends only on stories of earlier
// waves. The stories of one wave can run side by side.
func (p *Plan) Waves() [][]*Story {
	var waves [][]*Story
	for _, s := range p.Stories {
		for len(waves) < s.depth {
			waves = append(waves, nil)
		}
		waves[s.depth-1] = append(waves[s.depth-1], s)
	}
	return waves
}

// CriticalPath returns a longest chain of stories that each wait for the one
// before. No number of workers finishes the plan in fewer steps.
func (p *Plan) CriticalPath() []*Story {
	s := slices.MaxFunc(p.Stories, func(a, b *Story) int { return cmp.Compare(a.depth, b.depth) })
	chain := make([]*Story, s.depth)
	for i := range slices.Backward(chain) {
		chain[i], s = s, p.dependencyAt(s, i)
	}
	return chain
}
