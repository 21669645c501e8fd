package check

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/atomicfile"
	"github.com/sluice/sluice/internal/glob"
	"github.com/sluice/sluice/receipts"
)

// sightProducts ties a job's outcome to the files that pass between checks: a
// maker's pass holds only while they are as it left them, and so does a user's.
func (j *job) sightProducts(after *receipts.Tree) {
	var patterns []string
	if j.needed {
		patterns = slices.Clone(j.Writes)
	}
	for _, need := range j.needs {
		if j.Use == "" { // a built-in sees for itself what it reads
			patterns = append(patterns, need.Writes...)
		}
	}
	for _, pattern := range patterns {
		j.see(sighting{Kind: receipts.ProbeGlob, Name: ".", Pattern: pattern})
	}
	for _, pattern := range j.Writes {
		isRead := func(f receipts.File) bool {
			return glob.Match(pattern, f.Path) && slices.ContainsFunc(j.p.jobs, func(other *job) bool { return other.counts(f) })
		}
		if !j.needed && slices.ContainsFunc(after.Files(), isRead) {
			j.see(sighting{Kind: receipts.ProbeListed, Pattern: pattern})
		}
	}
}

// markRebuilds finds the needs that must run despite a pass. A command with no
// writes may build ignored files, and those on disk are from its last run here.
func markRebuilds(ctx context.Context, jobs []*job) {
	pending := func(j *job) bool { return j.pending(ctx) }
	for _, j := range jobs {
		if j.skip == nil && slices.ContainsFunc(j.needs, (*job).mayBuild) && (pending(j) || slices.ContainsFunc(j.needs, pending)) {
			for _, need := range j.needs {
				need.rebuild = need.rebuild || need.mayBuild() && !need.builtHere()
			}
		}
	}
}

func (j *job) mayBuild() bool { return j.tier == receipts.Full && j.Use == "" && j.Writes == nil }

// builtPath holds the key of the check's last run in this work tree, if that
// passed, and then the strays that it may have built, all parted by NUL.
func (j *job) builtPath() string { return j.p.repo.LocalDir("built", receipts.Sum(j.ID).String()) }

func (j *job) builtHere() bool {
	mark, _ := os.ReadFile(j.builtPath())
	fields := strings.Split(string(mark), "\x00")
	isGone := func(name string) bool { return !exists(filepath.Join(j.p.repo.Root, name)) }
	return !j.p.Swept && fields[0] == j.key().String() && !slices.ContainsFunc(fields[1:], isGone)
}

// forgetBuilt is for any tier, since a light command may build too.
func (j *job) forgetBuilt() { _ = os.Remove(j.builtPath()) }

// markBuilt is for a need that has passed, and the tree as it left it.
func (j *job) markBuilt(tree *receipts.Tree) {
	if j.mayBuild() && j.attempt != nil {
		mark := strings.Join(append([]string{j.key().String()}, tree.Strays()...), "\x00")
		_ = atomicfile.Write(j.builtPath(), []byte(mark)) // without it, it only runs again
	}
}
