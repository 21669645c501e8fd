package check

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/receipts"
)

// IgnoredInputs returns the files that git ignores and that Go compiled,
// embedded or read in the full tier's last run on this content. With any, the
// verdict on the work tree may not be that on a clone of it.
func IgnoredInputs(ctx context.Context, o Options) ([]string, error) {
	p, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	defer p.close()
	jobs, err := p.fullJobs(ctx)
	var names []string
	for _, j := range jobs {
		probes := slices.Clone(j.probes)
		if outcome := p.store.Lookup(j.key(), p.tree); outcome != nil {
			for _, observation := range outcome.Observed {
				probes = append(probes, observation.Probe)
			}
		}
		for _, probe := range probes {
			// Those stand for what a check might read, or what its user says it needs.
			if probe.Kind == receipts.ProbeIgnored || probe.Kind == receipts.ProbeProgram {
				continue
			}
			reading, _ := p.tree.Read(probe) // what cannot be read has failed the run
			for _, input := range reading.Inputs {
				// A folder that was merely listed does not make its entries inputs.
				listed := probe.Kind == receipts.ProbeRead && input.Name != probe.Name
				if !listed && p.isIgnoredFile(input.Name) {
					names = append(names, input.Name)
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

func (p *pipeline) isIgnoredFile(name string) bool {
	if _, listed := p.tree.File(name); listed || !filepath.IsLocal(name) || isUnder(name, ".git") || git.IsScratch(name) || p.writes.Match(name) {
		return false
	}
	info, err := os.Stat(filepath.Join(p.repo.Root, name))
	return err == nil && !info.IsDir()
}
