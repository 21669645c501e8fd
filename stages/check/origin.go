package check

import (
	"bytes"
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/receipts"
)

// maxPrivate bounds the names that a pass keeps. Its last one then stands for the rest.
const maxPrivate = 500

// withOrigins notes in each pass of the full tier what sharing it would give
// away, and whether it rests on another machine's word.
func (j *job) withOrigins(after *receipts.Tree, outcomes []receipts.Outcome) []receipts.Outcome {
	if j.tier != receipts.Full || !j.Reuse {
		return outcomes
	}
	inKeys := j.privateInKeys(after)
	for i, outcome := range outcomes {
		origin := &receipts.Origin{Check: j.ID}
		private := slices.Clone(inKeys)
		for _, o := range outcome.Observed {
			private = append(private, after.PrivateIn(o.Probe)...)
		}
		if outcome.Key == j.key() {
			for _, part := range j.attempt.parts {
				if part.reused && part.earlier.Origin.IsOwn() {
					private = append(private, part.earlier.Origin.Private...)
				} else if part.reused {
					origin.Derived = true
				}
			}
		}
		origin.Private = distinct(private)
		outcomes[i].Origin = origin
	}
	return outcomes
}

// privateInKeys covers the job's key, and those of its parts.
func (j *job) privateInKeys(after *receipts.Tree) []receipts.Input {
	private := j.tree.Private(func(f receipts.File) bool {
		return j.counts(f) || j.Use == config.Gotest // a package may embed what the check leaves out
	})
	written := j.writtenGoSettings()
	for _, input := range j.inputs {
		if setting, ok := strings.CutPrefix(input.Name, "go env "); ok && slices.Contains(written, setting) {
			private = append(private, receipts.Input{Name: "$" + setting})
		}
	}
	_, variables := receipts.Environment(j.p.environ, j.Env)
	for _, variable := range variables {
		private = append(private, receipts.Input{Name: variable.Name})
	}
	for _, probe := range j.probes {
		private = append(private, j.tree.PrivateIn(probe)...)
	}
	for _, s := range j.attempt.sightings {
		if len(j.attempt.parts) > 0 { // what the packages are built from
			private = append(private, after.PrivateIn(s.Probe)...)
		}
	}
	return distinct(private)
}

// writtenGoSettings returns the names that `go env -w` has set.
func (j *job) writtenGoSettings() []string {
	if !j.isGo {
		return nil
	}
	text, _ := os.ReadFile(gotool.Module{Root: j.p.repo.Root, Dir: j.Dir, Env: j.env}.SettingsFiles(j.goroot)[0])
	var names []string
	for line := range strings.Lines(string(text)) {
		name, _, _ := strings.Cut(line, "=")
		names = append(names, name)
	}
	return names
}

func distinct(inputs []receipts.Input) []receipts.Input {
	slices.SortFunc(inputs, func(a, b receipts.Input) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), bytes.Compare(a.Digest[:], b.Digest[:]))
	})
	if inputs = slices.Compact(inputs); len(inputs) > maxPrivate {
		inputs = append(inputs[:maxPrivate], receipts.Input{Name: "(more)"})
	}
	return inputs
}
