package plan

import (
	"context"

	"github.com/sluice/sluice/internal/config"
)

// Dependencies returns what preflight would find wrong with the Go modules,
// Node packages and toolchains of the work tree at root. It needs no plan and
// downloads nothing.
func Dependencies(ctx context.Context, root string, cfg *config.Config) ([]Finding, error) {
	in := &inspection{Dir: root, Config: cfg, Tree: root}
	modules, err := in.modules(ctx)
	if err != nil {
		return nil, err
	}
	var o outcome
	o.addAll(goDependencies(ctx, modules)...)
	if _, manifest, err := readJSON(root, nodeManifest); err == nil {
		o.addAll(in.nodeDependencies(manifest), nodeVersion(ctx, root, manifest))
	}
	for i, finding := range o.findings {
		o.findings[i] = finding.bounded()
	}
	return o.findings, nil
}
