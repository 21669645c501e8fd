package stages

import (
	"context"
	"strings"

	"github.com/magefile/mage/mg"

	"github.com/sluice/sluice/stages/pipeline"
)

// Pipeline holds the targets that set a project up.
type Pipeline mg.Namespace

// Init writes a first pipeline.toml from what is there, and runs its checks once.
func (Pipeline) Init(ctx context.Context,
	json *bool, // print one JSON document
	verbose *bool, // show passes and detail too
) error {
	return present(ctx, output(json, verbose), pipeline.Init, pipeline.Options{})
}

// Doctor checks the set-up, and gives each problem its fix.
func (Pipeline) Doctor(ctx context.Context,
	json *bool, // print one JSON document
	verbose *bool, // show passes and detail too
) error {
	return present(ctx, output(json, verbose), pipeline.Doctor, pipeline.Options{})
}

// Hooks installs the pre-commit and pre-push hooks, beside those that are there.
func (Pipeline) Hooks(ctx context.Context,
	agent *string, // also the stop hook of these agents: claude,codex,gemini
	remove *bool, // take out the hooks of -agent, or else all
	json *bool, // print one JSON document
	verbose *bool, // show passes and detail too
) error {
	agents := strings.FieldsFunc(given(agent), func(r rune) bool { return r == ',' })
	return present(ctx, output(json, verbose), pipeline.Hooks, pipeline.HooksOptions{Agents: agents, Remove: given(remove)})
}
