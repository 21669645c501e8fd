package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// Finish is the one exception to this package's promise. It runs a short
// command that does harm only when cut off, such as git halfway through the
// user's files, and nothing that befalls Sluice stops it. After an interrupt
// Finish waits a little longer, and then leaves the command to end by itself.
//
// Of c it uses Args, Dir and Env. The output goes into the [ExitError].
func Finish(ctx context.Context, c Cmd) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// A pipe would end the command along with its reader.
	output, err := os.CreateTemp("", "sluice-output-")
	if err != nil {
		return err
	}
	_ = os.Remove(output.Name()) // it lasts while it is open
	defer output.Close()
	cmd := exec.Command(c.Args[0], c.Args[1:]...) //nolint:noctx // it must not be stopped
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = c.Dir, c.environ(), output, output, detachedAttr()
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	select {
	case err = <-exited:
	case <-ctx.Done():
		select {
		case err = <-exited:
		case <-time.After(gracePeriod):
			return ctx.Err()
		}
	}
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return err
	}
	text, _ := io.ReadAll(io.NewSectionReader(output, 0, 8<<10))
	return &ExitError{Code: exit.ExitCode(), Stderr: strings.TrimSpace(Plain(string(text)))}
}
