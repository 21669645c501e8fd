package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/phrase"
	"github.com/sluice/sluice/internal/proc"
)

func (in *inspection) checkPlan(context.Context) outcome {
	if in.loadErr != nil {
		return outcome{"the plan could not be read", []Finding{blockerFrom(in.loadErr, "The plan cannot be read", "the plan")}}
	}
	p, open := in.Sprint, in.openStories()
	o := outcome{
		checked:  fmt.Sprintf("%s, in the %s format: %s, %d open", p.Path, p.Format, phrase.Count(len(p.Stories), "story"), len(open)),
		findings: in.fromReader(checkPlan),
	}
	if len(p.Notes) > 0 {
		o.checked += "; " + phrase.Abridge(p.Notes, "; ", 5)
	}
	if err := p.BMAD.CanStart(in.Resumed); err != nil {
		o.add(blockerFrom(err, "bmad-ralph is not in its EXECUTE phase", p.BMAD.Path))
	}
	behind := newRollUp(Warning, "Stories wait for an earlier sprint", "Finish the earlier sprint first.")
	for _, s := range open {
		waiting, _ := p.Waiting(s, in.done)
		if waiting = slices.DeleteFunc(waiting, func(id string) bool { return p.Story(id) != nil }); len(waiting) > 0 {
			behind.add(s.location(), s.ID+" depends on "+phrase.Abridge(waiting, ", ", 10))
		}
	}
	o.addAll(p.unknownDependencies(open), behind)
	return o
}

func (p *Plan) unknownDependencies(stories []*Story) *rollUp {
	found := newRollUp(Blocker, "Stories depend on one that does not exist", "Correct the id, or add the story.")
	for _, s := range stories {
		if _, unknown := p.Waiting(s, nil); len(unknown) > 0 {
			found.add(s.location(), fmt.Sprintf("%s: %s depends on %s, and there is no such story", s.location(), s.ID, phrase.Abridge(unknown, ", ", 10)), s.Source)
		}
	}
	return found
}

func (in *inspection) checkVerification(ctx context.Context) outcome {
	p, open := in.Sprint, in.openStories()
	var o outcome
	unverified := newRollUp(Warning, "Stories have no verification command", "Give each a command that fails until the story is done.")
	vague := newRollUp(Recommendation, "Some criteria are hard to test", "See them with "+in.command(ctx, "plan:ready", "-role=po")+".")
	verified := 0
	for _, s := range open {
		if len(s.Verify) > 0 {
			verified++
			continue
		}
		unverified.add(s.location(), s.ID+": "+headline(s.Title), s.Source)
		// Without a command, the criteria are all that the reviewer has to go by.
		if problems := criteriaPart([]*Story{s}).problems(); len(problems) > 0 {
			vague.add(s.location(), problems[0], s.Source)
		}
	}
	if constraints := documentsOf(p.root, p.Path).constraints; p.Format == Ridgeline && constraints != "" && len(p.Verify) == 0 {
		unverified = newRollUp(Blocker, "The constraints have no check command", "Add a \"## Check Command\" section with the command in a fence.")
		unverified.add(constraints, constraints+` has no fence under "## Check Command"`, constraints)
	}
	foreign := newRollUp(Warning, "The pipeline does not know a plan-wide command, so preflight did not run it",
		"Run it once by hand, or make it a [[check]] in "+config.FileName+".")
	for _, script := range p.Verify {
		if !pipelineKnows(in.Config, script) {
			foreign.add(p.Path, script, config.FileName)
		}
	}
	o.addAll(unverified, foreign, vague)
	o.checked = fmt.Sprintf("%d of %s with a verification command; %s", verified, phrase.Count(len(open), "open story"), phrase.Count(len(p.Verify), "plan-wide command"))
	return o
}

// pipelineKnows reports whether the full tier makes every call that script does.
func pipelineKnows(cfg *config.Config, script string) bool {
	if slices.ContainsFunc(cfg.Checks, func(c config.Check) bool { return oneLine(c.Run) == oneLine(script) }) {
		return true
	}
	calls, err := proc.Calls(script)
	for _, call := range calls {
		if !slices.ContainsFunc(cfg.Checks, func(c config.Check) bool { return covers(c, call) }) {
			return false
		}
	}
	return err == nil && len(calls) > 0
}

func covers(c config.Check, call proc.Call) bool {
	command := strings.Join(call.Words, " ")
	if isOneOf(strings.ReplaceAll(strings.TrimPrefix(command, "go tool "), " ", "/"), "mage/check:full sluice/check:full") {
		return true
	}
	if c.Use == "" {
		own, _ := proc.Calls(c.Run)
		return slices.ContainsFunc(own, func(o proc.Call) bool { return slices.Equal(o.Words, call.Words) })
	}
	// A built-in covers its command over any packages, unless a flag asks for more.
	for _, word := range call.Words {
		if strings.HasPrefix(word, "-") && !isOneOf(word, "-v -l -diff -count=1") && !slices.Contains(c.Args, word) {
			return false
		}
	}
	runs := func(prefix string) bool { return strings.HasPrefix(command+" ", prefix+" ") }
	return c.Use == config.Gotest && (runs("go test") || runs("go build")) || c.Use == config.Govet && (runs("go vet") || runs("go build")) ||
		c.Use == config.Gofmt && runs("gofmt") || c.Use == config.Gomod && runs("go mod tidy")
}
