package plan

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/jsondoc"
	"github.com/sluice/sluice/internal/markdown"
)

// prdStory is a story of a PRD with what decides its place in the order.
type prdStory struct {
	*Story
	value           jsondoc.Value
	phase           int
	round, priority float64
	declares        bool // it has a list of dependencies, if only an empty one
}

// readPRD reads PRD JSON.
func readPRD(src *source) (*Plan, error) {
	top, stories, err := prdStories(src)
	if err != nil {
		return nil, err
	}
	p := &Plan{
		Format:   PRD,
		MarkFile: src.path,
		Name:     cmp.Or(top.Get("project").Text, top.Get("project").Get("name").Text, top.Get("name", "projectName", "title", "feature").Text),
		Goal:     top.Get("description", "goal", "overview").Text,
		Branch:   strings.TrimSpace(top.Get("branchName", "branch").Text),
	}
	if p.Verify, err = prdCommands(src, top.Get("verifyCommands"), top.Get("qualityGates")); err != nil {
		return nil, err
	}
	slices.SortStableFunc(stories, func(a, b prdStory) int {
		return cmp.Or(cmp.Compare(a.phase, b.phase), cmp.Compare(a.round, b.round), cmp.Compare(a.priority, b.priority))
	})
	var groups [][]*Story
	for i, s := range stories {
		// A Ralph loop passes its gates after every story.
		if s.Verify == nil {
			s.Verify = p.Verify
		} else {
			s.Verify = append(s.Verify, p.Verify...)
		}
		p.Stories = append(p.Stories, s.Story)
		if i == 0 || s.round == unranked || s.round != stories[i-1].round || s.phase != stories[i-1].phase {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], s.Story)
	}
	if !slices.ContainsFunc(stories, func(s prdStory) bool { return s.declares }) {
		inOrder(groups)
	}
	return p, nil
}

// prdStories returns the stories in the order of the file.
func prdStories(src *source) (jsondoc.Value, []prdStory, error) {
	top, err := src.json()
	if err != nil {
		return top, nil, err
	}
	lists, err := storyLists(src, top)
	if err != nil {
		return top, nil, err
	}
	var stories []prdStory
	for phase, list := range lists {
		for _, value := range list.Items {
			story, err := readPRDStory(src, value, len(stories)+1)
			if err != nil {
				return top, nil, err
			}
			story.phase = phase
			stories = append(stories, story)
		}
	}
	if len(stories) == 0 {
		return top, nil, src.errorIn(top, "this is not a plan: it has no stories").
			WithFix("List them under \"userStories\", \"stories\" or \"tasks\".")
	}
	return top, stories, nil
}

// storyLists finds the one list of stories, or one for each phase.
func storyLists(src *source, holder jsondoc.Value) ([]jsondoc.Value, error) {
	if holder.Kind == jsondoc.Array {
		return []jsondoc.Value{holder}, nil
	}
	var lists []jsondoc.Value
	var found jsondoc.Value
	for _, member := range holder.Items {
		var here []jsondoc.Value
		switch {
		case member.Is("phases"):
			for _, phase := range member.Items {
				inner, err := storyLists(src, phase)
				if err != nil {
					return nil, err
				}
				here = append(here, slices.DeleteFunc(inner, listsOnlyIDs)...)
			}
		case !member.Is("userStories") && !member.Is("stories") && !member.Is("tasks"):
		case member.Kind == jsondoc.Object:
			return nil, src.errorIn(member, "%q is not a list", member.Key).WithFix("Write the stories as an array of objects.")
		case len(member.Items) > 0:
			here = []jsondoc.Value{member}
		}
		if len(here) > 0 && len(lists) > 0 {
			return nil, src.errorIn(member, "both %q and %q list stories", found.Key, member.Key).WithFix("Keep one list, or rename the other.")
		}
		if len(here) > 0 {
			lists, found = here, member
		}
	}
	return lists, nil
}

// listsOnlyIDs is true of a phase that names stories which are defined elsewhere.
func listsOnlyIDs(list jsondoc.Value) bool {
	return !slices.ContainsFunc(list.Items, func(v jsondoc.Value) bool { return v.Kind == jsondoc.Object || strings.Contains(v.Text, " ") })
}

func readPRDStory(src *source, v jsondoc.Value, position int) (prdStory, error) {
	s := prdStory{value: v, Story: &Story{Line: src.lineOf(v.Start)}}
	if v.Kind != jsondoc.Object {
		return s, src.errorIn(v, "story %d is not an object", position).WithFix(`Write it as {"id": "US-001", "title": "..."}.`)
	}
	if err := noRepeatedKey(src, v); err != nil {
		return s, err
	}
	s.ID = cmp.Or(oneLine(v.Get("id").Text), strconv.Itoa(position))
	s.Title = strings.TrimSpace(cmp.Or(v.Get("title").Text, v.Get("name").Text, headline(v.Get("description").Text)))
	s.Ref = strings.TrimSpace(v.Get("storyRef").Text)
	s.Failed = markdown.Label(v.Get("status").Text) == "failed"

	var err error
	if s.Marked, err = prdMarked(src, v); err != nil {
		return s, err
	}
	if s.round, err = rank(src, v.Get("round")); err != nil {
		return s, err
	}
	if s.priority, err = rank(src, v.Get("priority")); err != nil {
		return s, err
	}
	if err := s.readDependencies(src); err != nil {
		return s, err
	}
	if err := s.readCriteria(src); err != nil {
		return s, err
	}
	if s.Title == "" && len(s.Criteria) == 0 {
		return s, src.errorIn(v, "story %s has no title, name, description or criteria", s.ID).WithFix("Say what it is to do.")
	}
	s.tidy()
	s.readFiles()
	s.Text = prdText(s.Story, v)
	return s, nil
}

// noRepeatedKey refuses what two JSON parsers would read differently. It is
// also what a lost "}, {" between two stories looks like.
func noRepeatedKey(src *source, v jsondoc.Value) error {
	seen := make(map[string]bool, 16)
	for _, member := range v.Items {
		if seen[member.Key] {
			return src.errorIn(member, "the key %q is repeated in one story", member.Key).WithFix("Keep one of them.")
		}
		seen[member.Key] = true
	}
	return nil
}

// unranked sorts after every round and priority.
const unranked = math.MaxFloat64

// rank reads a round or a priority: a number, P1 or a word. Lower comes first.
func rank(src *source, v jsondoc.Value) (float64, error) {
	if number, ok := v.Float(); ok {
		return number, nil
	}
	word, _, _ := strings.Cut(markdown.Label(v.Text), " ")
	if number, err := strconv.Atoi(strings.TrimPrefix(word, "p")); err == nil {
		return float64(number), nil
	}
	switch word {
	case "", "n", "na", "none", "tbd":
		return unranked, nil
	case "critical", "blocker", "urgent", "highest":
		return 0, nil
	case "high", "must":
		return 1, nil
	case "medium", "med", "normal", "should":
		return 2, nil
	case "low", "could", "nice":
		return 3, nil
	case "lowest", "optional":
		return 4, nil
	}
	return 0, src.errorIn(v, "cannot tell where the %s %q comes in the order", v.Key, v.Text).
		WithFix("Use a number, lowest first, or one of critical, high, medium and low.")
}
