package agent

import (
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"time"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/fault"
)

// cliIdleTimeout is longer than a check's default timeout, since a CLI is
// silent while it runs one.
const cliIdleTimeout = 15 * time.Minute

// A cli is a vendor's agent: a program that prints one JSON event a line.
type cli struct {
	program    string
	npmPackage string
	login      string // a sentence that says how to log in
	// invoke returns the arguments and variables that hold the agent to its
	// role. In a role that edits, it may run the commands that start as allowed.
	invoke func(ctx context.Context, t *try, allowed []string) (args, env []string, err error)
	// events returns what reads one try's standard output, line by line.
	events func(*transcript) func(line []byte)
	// diagnostic, if set, reads a line of standard error.
	diagnostic func(s *transcript, line string)
	// statusOf, if set, recovers from an exit code the status of the last error.
	statusOf func(exitCode int) int
}

func (c cli) find(string) error {
	if _, err := exec.LookPath(c.program); err != nil {
		return fault.Broke("the agent's program %s is not on PATH", c.program).
			WithFix("Install it with `npm install -g %s`, or choose another agent in %s.", c.npmPackage, config.FileName)
	}
	return nil
}

func (c cli) prepare(ctx context.Context, t *try) (launch, error) {
	prompt := t.Prompt
	var allowed []string
	if t.Role.edits() {
		shell, err := grantShell(t.Commands, t.scratch)
		if err != nil {
			return launch{}, err
		}
		allowed = shell.prefixes
		prompt += shell.instructions()
		if t.again {
			prompt += "\nA rate limit cut short an earlier run of this request. Any edits of that run are in the tree: continue from them.\n"
		}
	}
	args, env, err := c.invoke(ctx, t, allowed)
	if err != nil {
		return launch{}, err
	}
	if t.model != "" {
		args = append(args, "--model="+t.model)
	}
	return launch{args: append([]string{c.program}, args...), env: env, prompt: prompt, output: newTranscript(c, t)}, nil
}

// jsonEvents returns a line reader that hands each event to handle. A field of
// an unexpected type is left empty: the streams differ between versions, and
// give one name different types in different events.
func jsonEvents[E any](handle func(*E)) func([]byte) {
	return func(line []byte) {
		var event E
		var mismatch *json.UnmarshalTypeError
		if err := json.Unmarshal(line, &event); err == nil || errors.As(err, &mismatch) {
			handle(&event)
		}
	}
}
