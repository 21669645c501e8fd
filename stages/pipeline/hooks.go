package pipeline

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/hook"
)

// HooksOptions says which hooks to install or remove.
type HooksOptions struct {
	Dir string // any folder of the work tree; from a magefile, one of its module
	// Agents get a stop hook: claude, codex or gemini.
	Agents []string
	// Remove takes out the hooks of Agents or, with none named, all of Sluice's.
	Remove bool
}

// SetupResult is the report of a target that writes files.
type SetupResult struct {
	checklist.Report
	// Changed lists the files that were written or removed.
	Changed []string `json:"changed"`
}

// WriteText lists the changed files.
func (r *SetupResult) WriteText(w io.Writer, _ bool) {
	for _, file := range r.Changed {
		fmt.Fprintln(w, "   ", file)
	}
}

// namedHook is a hook with what a report says of it.
type namedHook struct {
	hook.Hook
	id, label, activate string
}

// Hooks installs a pre-commit hook, which runs the light tier on the staged
// tree, and a pre-push hook, which runs the full tier on what is pushed. Hooks
// that are already there keep running, before Sluice's.
//
// The hooks run the sluice binary. Called from a magefile, Hooks builds that
// from the version of Sluice that the module at Dir requires.
func Hooks(ctx context.Context, o HooksOptions) (*SetupResult, error) {
	repo, err := git.Open(ctx, o.Dir)
	if err != nil {
		return nil, err
	}
	hooks, err := o.choose(ctx, repo)
	if err != nil {
		return nil, err
	}
	change, verb := hook.Hook.Install, "installed"
	if o.Remove {
		change, verb = hook.Hook.Remove, "removed"
	} else if err := hook.Provide(ctx, repo, o.Dir); err != nil {
		return nil, err
	}

	result := &SetupResult{Changed: []string{}}
	var rows []checklist.Row
	var done, next []string
	for _, h := range hooks {
		row := checklist.Row{ID: h.id, Label: h.label, Result: passed(shown(repo, h.Path()))}
		switch changed, err := change(h.Hook); {
		case err != nil:
			row.Result = refused(err)
		case changed:
			done, result.Changed = append(done, h.id), append(result.Changed, row.Detail)
			if h.activate != "" && !o.Remove {
				next = append(next, h.activate)
			}
		}
		rows = append(rows, row)
	}
	result.Report = checklist.NewReport(rows...)
	result.Next = append(result.Next, next...)
	if !result.Verdict.OK() {
		return result, nil
	}
	switch {
	case len(done) > 0:
		result.Summary = "hooks " + verb + ": " + strings.Join(done, ", ")
	case o.Remove:
		result.Summary = "no hook was installed"
	default:
		result.Summary = "the hooks are already installed"
	}
	if o.Remove && len(o.Agents) == 0 {
		return result, hook.Withdraw(repo)
	}
	return result, nil
}

func (o HooksOptions) choose(ctx context.Context, repo *git.Repo) ([]namedHook, error) {
	gitHooks, agentHooks, err := allHooks(ctx, repo)
	if err != nil {
		return nil, err
	}
	var named []namedHook
	for _, name := range o.Agents {
		i := slices.IndexFunc(agentHooks, func(h namedHook) bool { return strings.EqualFold(h.id, strings.TrimSpace(name)) })
		if i < 0 {
			return nil, fault.Usage("there is no stop hook for the agent %q", name).
				WithFix("Name claude, codex or gemini, or several with commas between them.")
		}
		named = append(named, agentHooks[i])
	}
	switch {
	case !o.Remove:
		return append(gitHooks, named...), nil
	case len(named) > 0:
		return named, nil
	default:
		return append(gitHooks, agentHooks...), nil
	}
}

func allHooks(ctx context.Context, repo *git.Repo) (gitHooks, agentHooks []namedHook, err error) {
	found, err := hook.GitHooks(ctx, repo)
	for _, h := range found {
		label := "the light tier checks each commit"
		if h.Name == hook.PrePush {
			label = "the full tier checks each push"
		}
		gitHooks = append(gitHooks, namedHook{Hook: h, id: h.Name, label: label})
	}
	for _, h := range hook.AgentHooks(repo.Root) {
		agentHooks = append(agentHooks, namedHook{Hook: h, id: h.Name, label: "the agent hears of a red check before it stops", activate: h.Activate})
	}
	return gitHooks, agentHooks, err
}
