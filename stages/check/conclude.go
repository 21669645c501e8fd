package check

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/glob"
	"github.com/sluice/sluice/receipts"
)

// sighting is something beyond its key that a check turned out to see.
type sighting struct {
	receipts.Probe
	// mayBeOutput is set where the check may itself have written it.
	mayBeOutput bool
	// mayBeAbsent is set for a folder that the check makes where there is none.
	mayBeAbsent bool
}

func (j *job) see(sightings ...sighting) {
	j.attempt.sightings = append(j.attempt.sightings, sightings...)
}

// unrest is how a job's inputs moved while the checks ran.
type unrest struct {
	changed []string // these void its result
	made    []string // by a check, as it may: the job must look again
}

// conclude holds a job's result against the tree as the checks left it, and
// stores what it proves. It reports whether the job has to run again.
func (j *job) conclude(ctx context.Context, after *receipts.Tree, mayRepeat bool) (again bool) {
	if j.err != nil || j.skip != nil || !j.result.State.OK() && j.attempt == nil || j.result.State == checklist.Errored {
		return false
	}
	u := j.unrest(ctx, after)
	var outcomes []receipts.Outcome
	if j.attempt != nil && !j.concluded {
		outcomes = j.withOrigins(after, j.outcomes(after, &u))
	}
	j.concluded = true
	switch {
	case len(u.changed)+len(u.made) == 0:
		for _, outcome := range outcomes {
			_ = j.p.store.Put(outcome, after) // a store that cannot be written costs only reuse
		}
		j.flaky = j.flaky || len(outcomes) > 0 && j.contradictsEarlier(after)
	case !j.result.State.OK():
	case len(u.changed) == 0 && mayRepeat:
		j.concluded = false
		j.prepare(ctx, after)
		return true
	default:
		names := slices.Concat(u.changed, u.made)
		slices.Sort(names)
		j.result = inputsChanged(slices.Compact(names))
	}
	return false
}

func (j *job) unrest(ctx context.Context, after *receipts.Tree) (u unrest) {
	for _, drift := range after.DriftSince(j.tree) {
		_, existed := j.tree.File(drift.Path)
		switch declared := j.p.writes.Match(drift.Path); {
		case !j.counts(drift.File), drift.Restored && (j.attempt == nil || declared || inTestdata(drift.Path)):
		case j.tier == receipts.Verify && !existed: // a story's command may build a program, to try it
		case declared:
			u.made = append(u.made, drift.Path)
		default:
			u.changed = append(u.changed, drift.Path)
		}
	}

	// Beyond the tree's files, what is new may be output. What was there must not have moved.
	later := *j
	later.prepare(ctx, after)
	existed := make(map[string]bool, len(j.inputs))
	for _, input := range j.inputs {
		existed[input.Name] = true
	}
	for _, name := range receipts.Differ(j.inputs, later.inputs) {
		switch {
		case j.tier == receipts.Verify && (!existed[name] || strings.HasPrefix(name, "tool ./")):
		case existed[name] && !j.isOutput(name):
			u.changed = append(u.changed, name)
		default:
			u.made = append(u.made, name)
		}
	}
	if j.attempt != nil {
		for _, probe := range j.probes {
			reading, _ := after.Read(probe)
			touched, _ := reading.Split(j.attempt.since)
			for _, input := range touched {
				if existed[input.Name] && !j.isOutput(input.Name) {
					u.changed = append(u.changed, input.Name)
				}
			}
		}
	}
	return u
}

// isOutput reports whether a check is known to write the file, or may be expected to.
func (j *job) isOutput(name string) bool {
	if strings.HasPrefix(name, "tool ") && j.makesPrograms() {
		return true
	}
	name = strings.TrimPrefix(name, "tool ./")
	return j.p.writes.Match(name) || inTestdata(name) || j.attempt != nil && slices.Contains(j.attempt.wrote, name)
}

// outcomes returns what the job's attempt shows: its parts' passes, and its own verdict.
func (j *job) outcomes(after *receipts.Tree, u *unrest) []receipts.Outcome {
	j.sightProducts(after)
	whole := receipts.Outcome{
		Key: j.key(), Status: receipts.Pass, DurationMS: j.attempt.took.Milliseconds(),
		CompletedAt: time.Now().UTC(), LogPath: j.attempt.logPath, AmongStrays: j.amongStrays(j.tree) || j.amongStrays(after),
	}
	observed := j.observe(after, j.attempt.sightings, u)
	var outcomes []receipts.Outcome
	for _, part := range j.attempt.parts {
		outcome := whole
		if outcome.Key = part.key(); part.reused {
			outcome.Observed = part.earlier.Observed
		} else if outcome.Observed = j.observe(after, part.sightings, u); !part.failed && j.Reuse {
			outcomes = append(outcomes, outcome)
		}
		observed = append(observed, outcome.Observed...)
	}
	j.observed = j.beyondKey(observed)
	whole.Observed = j.observed
	switch {
	case j.result.State == checklist.Failed:
		if j.result.Kind == KindTimeout {
			return outcomes // the next try may have a quieter machine
		}
		whole.Status, whole.Detail = receipts.Fail, j.result.Detail
	case j.attempt.partial, j.result.Kind == KindOutOfScope:
		return outcomes
	}
	return append(outcomes, whole)
}

func (j *job) observe(after *receipts.Tree, sightings []sighting, u *unrest) []receipts.Observation {
	var observed []receipts.Observation
	for _, s := range sightings {
		if s.Pattern == "" && glob.Set(j.Writes).Match(s.Name) {
			continue
		}
		if s.Kind == receipts.ProbeEmpty {
			observed = append(observed, j.observeEmptyFolders(after, s.Probe))
			continue
		}
		reading, err := after.Read(s.Probe)
		if err != nil {
			u.changed = append(u.changed, err.Error())
		}
		o := receipts.Observation{Probe: s.Probe, Digests: []receipts.Digest{reading.Digest()}}
		touched, untouched := reading.Split(j.attempt.since)
		for _, input := range touched {
			if !s.mayBeOutput && !j.isOutput(input.Name) && !j.covers(input.Name) {
				u.changed = append(u.changed, input.Name)
			}
		}
		// The check passed in a tree that had no output yet, and would again.
		if s.mayBeOutput && len(touched) > 0 && !j.covers(s.Name) {
			o.Digests = append(o.Digests, receipts.Key(untouched))
		}
		if s.mayBeAbsent {
			o.Digests = append(o.Digests, receipts.Key(nil))
		}
		observed = append(observed, o)
	}
	return observed
}

// beyondKey drops the observations that the job's key implies, and the repeats.
func (j *job) beyondKey(observed []receipts.Observation) []receipts.Observation {
	seen := map[string]bool{}
	return slices.DeleteFunc(observed, func(o receipts.Observation) bool {
		id := fmt.Sprint(o)
		repeat := seen[id]
		seen[id] = true
		return repeat || (o.Kind == receipts.ProbeStat || o.Kind == receipts.ProbeRead) && j.covers(o.Name)
	})
}

// contradictsEarlier reports whether the same content has had the other verdict.
func (j *job) contradictsEarlier(after *receipts.Tree) bool {
	failedNow := j.result.State == checklist.Failed
	return j.Reuse && j.earlier != nil && j.earlier.AmongStrays == j.amongStrays(after) && (j.earlier.Status == receipts.Fail) != failedNow ||
		slices.ContainsFunc(j.attempt.parts, func(p *part) bool { return p.failed && p.earlier != nil })
}
