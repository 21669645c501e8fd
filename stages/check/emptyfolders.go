package check

import (
	"slices"

	"github.com/sluice/sluice/receipts"
)

// emptyFolders stands for the folders that a check can see and that no file in
// its key implies. They are not in the key, since many a check leaves one behind.
func (j *job) emptyFolders() []sighting {
	patterns, except := []string{"."}, j.p.writes
	if j.Inputs != nil {
		patterns = j.Inputs
	}
	if j.Use == "" {
		except = slices.Concat(except, j.Exclude)
	}
	var all []sighting
	for _, pattern := range patterns {
		all = append(all, sighting{Kind: receipts.ProbeEmpty, Pattern: pattern, Except: except})
	}
	return all
}

// observeEmptyFolders has an outcome stand for the folders that the run
// found, and for those that it left unless one that it may have needed is gone.
func (j *job) observeEmptyFolders(after *receipts.Tree, probe receipts.Probe) receipts.Observation {
	found, _ := j.p.found.Read(probe) // it asks nothing of the disk
	left, _ := after.Read(probe)
	digests := []receipts.Digest{found.Digest()}
	if !slices.ContainsFunc(found.Inputs, func(dir receipts.Input) bool { return !after.HasFolder(dir.Name) }) {
		digests = append(digests, left.Digest())
	}
	return receipts.Observation{Probe: probe, Digests: slices.Compact(digests)}
}
