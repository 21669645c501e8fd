package plan

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/jsondoc"
	"github.com/sluice/sluice/internal/markdown"
)

// readBuildState takes the done and failed marks from a build's state.json.
func (p *Plan) readBuildState() error {
	file := path.Join(p.Path, "state.json")
	src, state, err := readJSON(p.root, file)
	switch {
	case isAbsent(err):
		p.missing("state.json")
		return nil
	case err != nil:
		return err
	case state.Kind != jsondoc.Object:
		return src.errorIn(state, "the build's state is not an object").WithFix("Restore it from git, or have Ridgeline write it.")
	}
	p.MarkFile, p.Files = file, append(p.Files, file)

	switch planned := state.Get("pipeline").Get("plan"); {
	case planned.Kind != jsondoc.String:
		p.note(file, 1, "the state has an unknown shape, without pipeline.plan; that planning is complete is inferred from the %d phases", len(p.Stories))
	case !isDoneStatus(planned.Text):
		p.findings = append(p.findings, Finding{
			Check: checkPlan, Severity: Blocker, Title: "Planning is not complete", Location: fmt.Sprintf("%s:%d", file, src.lineOf(planned.Lead)),
			Evidence: []string{src.text[planned.Lead:planned.End]},
			Fix:      "Finish `ridgeline plan " + p.Name + "`.",
		})
	}
	for _, phase := range state.Get("phases").Items {
		if story := p.Story(phaseID(phase)); story != nil {
			status := cmp.Or(phase.Get("status").Text, phase.Text)
			story.Marked = isDoneStatus(status)
			story.Failed = !story.Marked && (story.Failed || markdown.Label(status) == "failed")
		}
	}
	return nil
}

// phaseID also reads a state that maps ids to phases.
func phaseID(phase jsondoc.Value) string { return cmp.Or(phase.Get("id").Text, phase.Key) }

// readBuildRecords reads the budget and the results of earlier checks. Neither
// says what the stories are, so one that is damaged only warns.
func (p *Plan) readBuildRecords() {
	home := ridgelineHome(p.Path)
	p.SpentUSD, _ = p.readRecord(checkBudget, path.Join(p.Path, "budget.json")).Get("totalCostUsd").Float()
	for _, settings := range []string{path.Join(home, "settings.json"), path.Join(home, "config.json")} {
		if limit, ok := p.readRecord(checkBudget, settings).Get("maxBudgetUsd").Float(); ok && p.BudgetUSD == 0 && limit > 0 {
			p.BudgetUSD, p.Files = limit, append(p.Files, settings)
		}
	}
	failed := map[int]bool{}
	for _, file := range append(entries(p.root, p.Path), entries(p.root, path.Join(p.Path, "phases"))...) {
		rest, isPhase := strings.CutPrefix(path.Base(file), "phase-")
		rest, isCheck := strings.CutSuffix(rest, "-check.json")
		if number, err := strconv.Atoi(rest); isPhase && isCheck && err == nil {
			result := p.readRecord(checkEarlier, file)
			failed[number] = failed[number] || result.Get("ok").Text == "false" || markdown.Label(result.Get("status").Text) == "failed"
		}
	}
	for _, s := range p.Stories {
		number, _ := phaseNumber(s.ID)
		s.Failed = failed[number]
	}
}

func (p *Plan) readRecord(check, file string) jsondoc.Value {
	_, record, err := readJSON(p.root, file)
	if err != nil && !isAbsent(err) {
		p.findings = append(p.findings, Finding{
			Check: check, Severity: Warning, Title: "A record of the build is unreadable", Location: file,
			Evidence: []string{err.Error()}, Fix: "Mend " + file + ", or remove it.",
		})
	}
	return record
}

// ridgelineMarkEdits sets a phase's status, adding the phase if the state lacks it.
func ridgelineMarkEdits(src *source, story *Story, done bool) ([]edit, error) {
	state, err := src.json()
	if err != nil {
		return nil, err
	}
	status := `"pending"`
	if done {
		status = `"complete"`
	}
	phases := state.Get("phases")
	for _, phase := range phases.Items {
		if !strings.EqualFold(phaseID(phase), story.ID) {
			continue
		}
		current := phase
		if phase.Kind == jsondoc.Object {
			current = phase.Get("status")
		}
		switch {
		case isDoneStatus(current.Text) == done:
			return nil, nil
		case current.Exists():
			return []edit{current.Replace(status)}, nil
		}
		return []edit{phase.Append(src.text, `"status": `+status)}, nil
	}
	entry := `{"id": ` + jsondoc.Quote(story.ID) + `, "status": ` + status + `}`
	switch {
	case !done:
		return nil, nil
	case phases.Kind == jsondoc.Array:
		return []edit{phases.Append(src.text, entry)}, nil
	case phases.Kind == jsondoc.Object:
		return []edit{phases.Append(src.text, jsondoc.Quote(story.ID)+": "+entry)}, nil
	case state.Kind == jsondoc.Object && !phases.Exists():
		return []edit{state.Append(src.text, `"phases": [`+entry+`]`)}, nil
	}
	return nil, src.errorIn(phases, "the state has no list of phases to mark %s in", story.ID).WithFix(`Make "phases" an array.`)
}
