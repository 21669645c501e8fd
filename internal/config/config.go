// Package config reads pipeline.toml. Whatever it returns is valid and has its
// defaults filled in, so no other package second-guesses a value.
package config

import "time"

// FileName is the configuration file, at the root of the repository.
const FileName = "pipeline.toml"

// Config is a whole pipeline.
type Config struct {
	Plan   string  // a file or a folder; "" to find it
	Checks []Check // in an order where each follows its needs
	// Implicit is true where no check was declared, and Checks holds the
	// built-ins. They apply only to a tree that has a Go module.
	Implicit bool
	Agent    Agent
	Review   Review
	Sprint   Sprint
}

// Builtin names a check that Sluice implements itself.
type Builtin string

// The built-in checks.
const (
	Gofmt  Builtin = "gofmt"
	Govet  Builtin = "govet"
	Gomod  Builtin = "gomod"
	Gotest Builtin = "gotest"
)

// Check is one [[check]]: a built-in or a shell command. Paths and patterns
// are slash-separated and relative to the root of the repository.
type Check struct {
	ID      string
	Use     Builtin  // "" for a command
	Args    []string // for a built-in
	Exclude []string
	Run     string
	Light   string
	Dir     string   // "." by default
	Inputs  []string // nil for the whole tree
	Writes  []string
	Git     bool
	Env     []string // nil for the whole environment; empty for the locations alone
	Tools   []string
	Needs   []string
	Timeout time.Duration
	Fix     string
	RetryOn []string // literal text
	Reuse   bool
}

// Agent says which coding agent to run. Use and Command are both empty where
// none is configured.
type Agent struct {
	Use         string // claude, codex, gemini or opencode
	Command     string
	Models      []string // by attempt; the last repeats
	Timeout     time.Duration
	IdleTimeout time.Duration // 0 for the agent's own default
}

// Review is the reviewer: an agent that defaults to [Config.Agent], key by key.
type Review struct {
	Agent
	Enabled bool
}

// Sprint holds the limits and hooks of a sprint.
type Sprint struct {
	// Attempts and MaxAttempts are 0 where unset, since a plan may bring its own.
	Attempts    int
	MaxAttempts int
	BudgetUSD   float64 // 0 for no budget
	Setup       string
	Protect     []string
	Context     []string
	Notify      string
	Hooks       bool
	Merge       bool
}
