package plan

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/jsondoc"
)

const (
	bmadFolder  = ".bmad-ralph"
	bmadSprints = bmadFolder + "/sprints"
)

// The phases of bmad-ralph that Sluice takes part in.
const (
	phaseExecute = "EXECUTE"
	phaseReview  = "REVIEW"
	phaseDone    = "DONE"
)

// BMADState is bmad-ralph's state.json, as it was when the plan was loaded.
//
// Its methods change the copy of the file under root, values only, and report
// whether they did. On a nil state they do nothing. [Plan.Mark] keeps the list
// and the count of completed stories.
type BMADState struct {
	Path          string
	Phase         string
	CurrentSprint int
	TotalSprints  int

	sprint int // the number of the plan that this belongs to
}

func isBMAD(root, file string) bool {
	home := path.Dir(path.Dir(file))
	return path.Base(path.Dir(file)) == "sprints" && path.Base(home) == bmadFolder && isFolder(root, home)
}

// adoptBMAD gives a sprint the places and defaults of its bmad-ralph project.
func (p *Plan) adoptBMAD(root string) error {
	home := path.Dir(path.Dir(p.Path))
	p.Format, p.Branch, p.LogDir = BMADRalph, fmt.Sprintf("bmad/sprint-%d", p.Number), path.Join(home, "logs")
	p.Context = existing(root, path.Join(home, "docs/architecture.md"), path.Join(home, "docs/prd.md"))

	src, state, err := readJSON(root, path.Join(home, "state.json"))
	if isAbsent(err) {
		return nil
	} else if err != nil {
		return err
	}
	phase, current := state.Get("phase"), state.Get("currentSprint")
	if _, numbered := current.Float(); phase.Kind != jsondoc.String || !numbered {
		return src.errorIn(state, "bmad-ralph's state needs a \"phase\" and a number as \"current_sprint\"").
			WithFix("Restore it from git, or run bmad-ralph's /br-fix.")
	}
	p.BMAD = &BMADState{
		Path: src.path, Phase: strings.ToUpper(phase.Text), sprint: p.Number,
		CurrentSprint: current.Int(), TotalSprints: state.Get("totalSprints").Int(),
	}
	p.MarkFile, p.Files = src.path, append(p.Files, src.path)
	p.BaseBranch = state.Get("project").Get("baseBranch").Text
	p.Attempts = max(state.Get("ralph").Get("circuitBreakerThreshold").Int(), 0)
	p.MaxAttempts = max(state.Get("ralph").Get("maxIterationsPerSprint").Int(), 0)

	// For the sprint in hand only git counts. Behind it the state does too, since
	// a squashed history has lost the subjects.
	if p.Number < p.BMAD.CurrentSprint {
		implemented := map[string]bool{}
		for _, id := range state.Get("deliverables").Get("implementations").Items {
			implemented[strings.ToUpper(id.Text)] = true
		}
		for _, s := range p.Stories {
			s.Marked = implemented[strings.ToUpper(s.ID)]
		}
	}
	return nil
}

// CanStart returns an error unless the phase is EXECUTE. A resumed sprint may
// also be owing its review, or have work left after it.
func (s *BMADState) CanStart(resumed bool) error {
	if s == nil || s.Phase == phaseExecute || resumed && (s.Phase == phaseReview || s.Phase == phaseDone) {
		return nil
	}
	fix := "Finish that phase in bmad-ralph (/br-status shows the next step)"
	if s.Phase == phaseDone {
		fix = "Plan another sprint"
	}
	return fault.Usage("%s: the phase is %s, and a sprint starts only in %s", s.Path, s.Phase, phaseExecute).
		WithFix("%s, or set \"phase\" to %q.", fix, phaseExecute)
}

// Escalated counts one more escalation.
func (s *BMADState) Escalated(root string) (changed bool, err error) {
	return s.update(root, func(state jsondoc.Value) []edit {
		return add(state.Get("metrics").Get("escalationsToArchitect"), 1)
	})
}

// ReviewOwed sets the phase to REVIEW.
func (s *BMADState) ReviewOwed(root string) (changed bool, err error) {
	return s.update(root, func(state jsondoc.Value) []edit { return setPhase(state, phaseReview) })
}

// Reopened sets the phase to EXECUTE and makes this sprint the current one
// again, after a rollback.
func (s *BMADState) Reopened(root string) (changed bool, err error) {
	return s.update(root, func(state jsondoc.Value) []edit {
		current := state.Get("currentSprint")
		return slices.Concat(setPhase(state, phaseExecute), add(current, min(s.sprint-current.Int(), 0)))
	})
}

// ReviewPassed moves on to the next sprint, or to DONE after the last. Calling
// it again changes nothing more.
func (s *BMADState) ReviewPassed(root string) (changed bool, err error) {
	return s.update(root, func(state jsondoc.Value) []edit {
		if total := state.Get("totalSprints").Int(); total > 0 && s.sprint >= total {
			return setPhase(state, phaseDone)
		}
		current := state.Get("currentSprint")
		return slices.Concat(setPhase(state, phaseExecute), add(current, max(s.sprint+1-current.Int(), 0)))
	})
}

func (s *BMADState) update(root string, change func(state jsondoc.Value) []edit) (bool, error) {
	if s == nil {
		return false, nil
	}
	return rewrite(root, s.Path, func(src *source) ([]edit, error) {
		state, err := src.json()
		return change(state), err
	})
}

func setPhase(state jsondoc.Value, phase string) []edit {
	if v := state.Get("phase"); v.Exists() {
		return []edit{v.Replace(jsondoc.Quote(phase))}
	}
	return nil
}

// add changes a counter, if the state has it.
func add(counter jsondoc.Value, delta int) []edit {
	if !counter.Exists() || delta == 0 {
		return nil
	}
	return []edit{counter.Replace(strconv.Itoa(max(counter.Int()+delta, 0)))}
}

// bmadMarkEdits keeps the list of implemented stories, and their count with it.
func bmadMarkEdits(src *source, story *Story, done bool) ([]edit, error) {
	state, err := src.json()
	if err != nil {
		return nil, err
	}
	list, count := state.Get("deliverables").Get("implementations"), state.Get("metrics").Get("storiesCompleted")
	at := slices.IndexFunc(list.Items, func(id jsondoc.Value) bool { return strings.EqualFold(id.Text, story.ID) })
	switch {
	case list.Kind != jsondoc.Array && done:
		return add(count, 1), nil
	case list.Kind != jsondoc.Array:
		return add(count, -1), nil
	case done && at < 0:
		return append(add(count, 1), list.Append(src.text, jsondoc.Quote(story.ID))), nil
	case !done && at >= 0:
		return append(add(count, -1), list.Remove(at)), nil
	}
	return nil, nil
}
