// Package proc runs child processes, and promises that none outlives its run.
//
// A verdict is only sound once nothing is left that could still write files.
// So each child gets a session of its own, with no terminal, and its whole
// tree is ended when it exits, when it times out, when the run is interrupted
// and when Sluice itself is killed.
package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Cmd describes one child process.
type Cmd struct {
	Args []string
	Dir  string
	Env  []string // nil for [Environ]

	Stdin io.Reader
	// Stdout and Stderr may be the same writer, which then gets both in order.
	Stdout, Stderr io.Writer

	Timeout     time.Duration // 0 for none
	IdleTimeout time.Duration // the longest silence; 0 for none

	// SpareDaemons leaves alone what detaches itself, such as git's gc.
	SpareDaemons bool
}

// The ways in which a run ends without an exit code of the child's own.
var (
	ErrTimeout  = errors.New("timed out")
	ErrIdle     = errors.New("printed nothing for too long")
	ErrNotFound = errors.New("program not found")
)

// ExitError reports a child that did not exit with 0.
type ExitError struct {
	Code   int    // 128 plus the signal's number where one ended it
	Stderr string // the end of it; set by [Output] alone
}

func (e *ExitError) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("exit status %d", e.Code)
	}
	return fmt.Sprintf("exit status %d: %s", e.Code, e.Stderr)
}

// ExitCode returns the code of the [ExitError] in err: 0 for nil, and -1 for
// any other error.
func ExitCode(err error) int {
	var exit *ExitError
	switch {
	case err == nil:
		return 0
	case errors.As(err, &exit):
		return exit.Code
	default:
		return -1
	}
}

// gracePeriod lies between SIGTERM and SIGKILL. Mage allows 5 s in all.
const gracePeriod = 2 * time.Second

// Run runs c to its end. A child that was asked to stop is never a success,
// whatever its exit code: the error is then [ErrTimeout], [ErrIdle] or that of
// ctx. Output that could not be written is an error too.
func Run(ctx context.Context, c Cmd) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	cmd := exec.Command(c.Args[0], c.Args[1:]...) //nolint:noctx // supervise stops the whole tree
	cmd.Dir = c.Dir
	cmd.Env = c.environ()
	streams, err := connect(cmd, c)
	if err != nil {
		return err
	}
	children, err := start(cmd, c.SpareDaemons)
	streams.started()
	if err != nil {
		_ = streams.drain()
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w: %w", ErrNotFound, err)
		}
		return err
	}
	err = c.supervise(ctx, cmd, children, streams.activity)
	children.end()
	if lost := streams.drain(); lost != nil {
		return fmt.Errorf("keeping the output of %s: %w", c.Args[0], lost)
	}
	return err
}

func (c Cmd) environ() []string {
	env := slices.Clone(c.Env)
	if c.Env == nil {
		env = Environ()
	}
	// Some programs trust $PWD over their real working directory.
	if dir, err := filepath.Abs(c.Dir); err == nil {
		env = append(env, "PWD="+dir)
	}
	return env
}

// supervise waits for the child, and stops it when its time is up.
func (c Cmd) supervise(ctx context.Context, cmd *exec.Cmd, children *tree, activity <-chan struct{}) error {
	var err error
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		err = cmd.Wait()
	}()

	deadline, idle := after(c.Timeout), after(c.IdleTimeout)
	var reason error
	for reason == nil {
		select {
		case <-exited:
			if exit, ok := errors.AsType[*exec.ExitError](err); ok && ctx.Err() == nil {
				return &ExitError{Code: exitCode(exit.ProcessState)}
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return err
		case <-activity:
			idle = after(c.IdleTimeout)
		case <-deadline:
			reason = fmt.Errorf("%w after %s", ErrTimeout, c.Timeout)
		case <-idle:
			reason = fmt.Errorf("%w (%s)", ErrIdle, c.IdleTimeout)
		case <-ctx.Done():
			reason = ctx.Err()
		}
	}
	children.askToStop()
	select {
	case <-exited:
	case <-time.After(gracePeriod):
		children.kill()
		<-exited
	}
	return reason
}

// after is [time.After], except that 0 means never.
func after(d time.Duration) <-chan time.Time {
	if d <= 0 {
		return nil
	}
	return time.After(d)
}

// Output runs c and returns its standard output. Where c has no Stderr, the
// end of that stream goes into the [ExitError].
func Output(ctx context.Context, c Cmd) ([]byte, error) {
	var stdout bytes.Buffer
	stderr := Tail{Max: 8 << 10}
	c.Stdout = &stdout
	if c.Stderr == nil {
		c.Stderr = &stderr
	}
	err := Run(ctx, c)
	if exit, ok := errors.AsType[*ExitError](err); ok {
		exit.Stderr = strings.TrimSpace(Plain(stderr.String()))
	}
	return stdout.Bytes(), err
}
