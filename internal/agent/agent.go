// Package agent runs a coding agent once and says what that cost and how it
// ended. It never says whether the work is good: an agent's exit code and its
// words prove nothing, so the caller judges what was left in the tree.
//
// What is not the agent's fault is kept apart from what is. A rate limit is
// waited out, and a broken set-up is an error, so that neither has to cost the
// caller an attempt.
package agent

import (
	"cmp"
	"context"
	"time"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/fault"
)

// Agent is a configured coding agent. It is safe for concurrent use.
type Agent struct {
	name        string
	driver      driver
	models      []string
	timeout     time.Duration
	idleTimeout time.Duration
	sleep       func(context.Context, time.Duration) error
}

// New returns the agent that cfg names, or a usage error where it names none.
func New(cfg config.Agent) (*Agent, error) {
	a := &Agent{
		name:        cmp.Or(cfg.Use, cfg.Command),
		models:      cfg.Models,
		timeout:     cfg.Timeout,
		idleTimeout: cfg.IdleTimeout,
		sleep:       sleep,
	}
	if cfg.Command != "" {
		a.driver = command{script: cfg.Command}
		return a, nil
	}
	switch cfg.Use {
	case "claude":
		a.driver = claude()
	case "codex":
		a.driver = codex()
	case "gemini":
		a.driver = gemini()
	case "opencode":
		a.driver = opencode()
	case "":
		return nil, fault.Usage("no agent is configured").WithFix(howToConfigure)
	default:
		return nil, fault.Usage("unknown agent %q", cfg.Use).WithFix(howToConfigure)
	}
	a.idleTimeout = cmp.Or(a.idleTimeout, cliIdleTimeout)
	return a, nil
}

const howToConfigure = `Add an [agent] table to ` + config.FileName +
	` with use = "claude" (or "codex", "gemini", "opencode"), or with command = "./my-agent".`

// Name returns the agent's name, or its command.
func (a *Agent) Name() string { return a.name }

// Find reports whether the agent could be started in dir, without running it.
// The error names the missing program and carries a fix.
func (a *Agent) Find(dir string) error { return a.driver.find(dir) }

// Model returns the model configured for an attempt, counted from 1, or "" for
// the agent's own default.
func (a *Agent) Model(attempt int) string {
	if len(a.models) == 0 {
		return ""
	}
	return a.models[min(max(attempt, 1), len(a.models))-1]
}
