package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sluice/sluice/internal/fault"
)

// MaxSize is the most bytes that the file may have.
const MaxSize = 1 << 20

const (
	defaultCheckTimeout = 10 * time.Minute
	defaultTestTimeout  = 30 * time.Minute
	defaultAgentTimeout = 30 * time.Minute
)

// Load reads the configuration of the repository at root, or gives the
// defaults where it has none.
func Load(root string) (*Config, error) {
	path := filepath.Join(root, FileName)
	// Not Stat: a dangling link must not pass for a wish to have the defaults.
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return Parse(nil)
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, unreadable(err)
	case !info.Mode().IsRegular():
		return nil, unreadable(errors.New("it is not a regular file"))
	case info.Size() > MaxSize:
		return nil, tooLarge()
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, unreadable(err)
	}
	return Parse(data)
}

// Parse reads the content of a pipeline.toml. An error gives the line and a
// fix, and is a fault of usage.
func Parse(data []byte) (*Config, error) {
	if len(data) > MaxSize {
		return nil, tooLarge()
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, unreadable(err)
	}
	top, err := decode(strings.ReplaceAll(string(data), "\r\n", "\n"))
	if err != nil {
		return nil, err
	}
	top.rejectUnknownKeys()
	c := &Config{Plan: top.path("plan"), Implicit: !top.has("check")}
	if c.Implicit {
		c.Checks = builtinChecks()
	} else {
		c.Checks = readChecks(top.tables("check"))
	}
	c.Agent = readAgent(top.table("agent"), Agent{Timeout: defaultAgentTimeout})
	review := top.table("review")
	c.Review = Review{Agent: readAgent(review, c.Agent), Enabled: review.flag("enabled", true)}
	c.Sprint = readSprint(top.table("sprint"))
	if top.doc.err != nil {
		return nil, top.doc.err
	}
	return c, nil
}

func readAgent(t table, base Agent) Agent {
	a := base
	if t.has("use") || t.has("command") {
		a.Use, a.Command = t.oneOf("use", "claude", "codex", "gemini", "opencode"), t.script("command")
		if a.Use != base.Use {
			a.Models = nil // one agent's model names mean nothing to another
		}
	}
	if a.Use != "" && a.Command != "" {
		t.fail("command", "Keep one of the two.", "use and command both name the agent")
	}
	if t.has("models") {
		a.Models = t.list("models")
	}
	a.Timeout = t.duration("timeout", base.Timeout)
	a.IdleTimeout = t.duration("idle_timeout", base.IdleTimeout)
	return a
}

func readSprint(t table) Sprint {
	return Sprint{
		Attempts:    t.count("attempts"),
		MaxAttempts: t.count("max_attempts"),
		BudgetUSD:   t.amount("budget_usd"),
		Setup:       t.script("setup"),
		Protect:     t.patterns("protect"),
		Context:     t.paths("context"),
		Notify:      t.script("notify"),
		Hooks:       t.flag("hooks", true),
		Merge:       t.flag("merge", true),
	}
}

func unreadable(err error) error {
	return fault.Usage("cannot read %s: %w", FileName, err).WithFix("Make it a readable text file, or remove it.")
}

func tooLarge() error {
	return fault.Usage("%s is larger than %d MiB", FileName, MaxSize>>20).
		WithFix("Move long commands into scripts, and use patterns in place of lists of files.")
}
