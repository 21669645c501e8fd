package gotool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/proc"
)

// Cmd returns a go command that runs in the module's folder.
func (m Module) Cmd(args ...string) proc.Cmd {
	return proc.Cmd{Args: append([]string{"go"}, args...), Dir: m.Abs(), Env: m.Env}
}

// run runs a go command with its output going to log. Where it failed for
// want of a download or of disk space, the error is an [UnavailableError].
func (m Module) run(ctx context.Context, log io.Writer, args ...string) error {
	tail := proc.Tail{Max: 64 << 10}
	cmd := m.Cmd(args...)
	cmd.Stdout = io.MultiWriter(log, &tail)
	cmd.Stderr = cmd.Stdout
	err := proc.Run(ctx, cmd)
	if _, ok := errors.AsType[*proc.ExitError](err); ok {
		if outage := unavailable(tail.String()); outage != nil {
			return outage
		}
	}
	return err
}

// ask is like run, for a command whose output is the answer.
func (m Module) ask(ctx context.Context, args ...string) ([]byte, error) {
	out, err := proc.Output(ctx, m.Cmd(args...))
	if exit, ok := errors.AsType[*proc.ExitError](err); ok {
		if outage := unavailable(exit.Stderr); outage != nil {
			return nil, outage
		}
	}
	if err != nil {
		return nil, fmt.Errorf("go %s: %w", args[0], err)
	}
	return out, nil
}

// Vet runs go vet on packages, which are import paths or patterns.
func (m Module) Vet(ctx context.Context, log io.Writer, args, packages []string) error {
	return proc.EachBatch(packages, func(batch []string) error {
		return m.run(ctx, log, slices.Concat([]string{"vet"}, args, batch)...)
	})
}

// Tidy fails if go mod tidy would change go.mod or go.sum. It changes neither.
func (m Module) Tidy(ctx context.Context, log io.Writer, args []string) error {
	return m.run(ctx, log, append([]string{"mod", "tidy", "-diff"}, args...)...)
}

// UnavailableError reports that the go command could not judge the code.
type UnavailableError struct{ Line string }

func (e *UnavailableError) Error() string { return e.Line }

// unavailable looks in the go command's own output for a fault of the machine.
func unavailable(output string) error {
	signs := []string{
		"dial tcp", "i/o timeout", "TLS handshake", "tls: failed", "connection reset",
		"proxyconnect", "Too Many Requests", "Internal Server Error", "Bad Gateway", "Service Unavailable",
		"Gateway Timeout", "Could not resolve host", "disabled by GOPROXY=off", "toolchain not available",
		"no space left on device", "failed to initialize build cache",
	}
	for line := range strings.Lines(output) {
		// An import that go.mod does not provide is the code's own fault.
		if strings.Contains(line, "cannot find module providing package") || isDiagnostic(line) {
			continue
		}
		if slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(line, sign) }) {
			return &UnavailableError{Line: strings.TrimSpace(line)}
		}
	}
	return nil
}

// FailedDownload returns an [UnavailableError] if a line of any
// command's output shows that Go could not fetch a module.
func FailedDownload(line string) error {
	if !strings.Contains(line, "@v") || strings.HasPrefix(line, " ") { // a test's log is indented
		return nil
	}
	return unavailable(line)
}

// isDiagnostic tells a finding, which may quote any text of the user's, from
// a failed download, which names a module's version.
func isDiagnostic(line string) bool {
	return strings.Contains(line, ".go:") && !strings.Contains(line, "@v") && !strings.Contains(line, "GOPROXY=off")
}
