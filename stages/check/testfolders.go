package check

import (
	"os"
	"path/filepath"

	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/receipts"
)

// outputFolders returns the folders on the way to what a package's tests wrote.
// They fail once one that they took for granted is gone, or a file and a folder
// have changed places.
func (r *testReads) outputFolders(p *gotool.Package, trace []gotool.Access) (folders []sighting) {
	seen, asked := map[string]bool{}, map[string]bool{}
	for _, dir := range []string{p.Dir, os.TempDir(), r.settings["GOTMPDIR"]} {
		for dir = filepath.Clean(dir); !seen[dir]; dir = filepath.Dir(dir) {
			seen[dir] = true
		}
	}
	for _, access := range trace {
		asked[access.Path] = asked[access.Path] || access.Op == gotool.OpMkdirAll
	}
	for _, access := range trace {
		dir, ensured := access.Path, access.Op == gotool.OpMkdirAll
		target, counts := r.probeFor(access)
		if !counts || !ensured && access.Op != gotool.OpOpen && access.Op != gotool.OpWrite {
			continue
		}
		if access.Op == gotool.OpWrite && filepath.IsLocal(target.Name) {
			folders = append(folders, sighting{Kind: receipts.ProbeFolder, Name: target.Name})
		}
		if !ensured {
			dir = filepath.Dir(dir)
		}
		for ; !seen[dir]; dir = filepath.Dir(dir) {
			seen[dir] = true
			info, err := os.Stat(dir)
			isNew := err != nil || !receipts.Born(dir).Before(r.job.attempt.since)
			probe, counts := r.probeFor(gotool.Access{Op: gotool.OpStat, Path: dir})
			if own := ensured || isNew; counts && (!own || filepath.IsLocal(probe.Name)) {
				folders = append(folders, sighting{Probe: probe, mayBeOutput: true, mayBeAbsent: own && err == nil && info.IsDir()})
			}
			// MkdirAll asks for the parent of each folder that it makes. Any other new
			// folder comes from Mkdir or MkdirTemp, which need theirs.
			ensured = ensured && (!isNew || asked[filepath.Dir(dir)])
		}
	}
	return folders
}

// untracedFolders returns the folders in which a package's tests may have made
// something unseen, as Mkdir does: all that were stirred, less the traced ones.
func (r *testReads) untracedFolders(p *gotool.Package, traced []sighting) (folders []sighting) {
	if !r.blindspots.MakesEntries(r.graph, p) {
		return nil
	}
	known := map[string]bool{}
	for _, folder := range traced {
		known[folder.Name] = true
	}
	for _, name := range r.stirred() {
		if !known[name] {
			folders = append(folders, sighting{Kind: receipts.ProbeFolder, Name: name, mayBeOutput: true})
		}
	}
	return folders
}
