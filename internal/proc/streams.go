package proc

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sync/errgroup"
)

// drainLimit bounds the wait for a pipe that something out of reach holds open.
const drainLimit = 5 * time.Second

// streams owns a child's pipes. With those of os/exec, Wait would block for as
// long as a grandchild lives, so the tree could not be ended first.
type streams struct {
	childEnds, ourEnds []*os.File
	copies             errgroup.Group
	activity           chan struct{}
}

func connect(cmd *exec.Cmd, c Cmd) (*streams, error) {
	s := &streams{activity: make(chan struct{}, 1)}
	var inErr, outErr, errErr error
	if c.Stdin != nil {
		cmd.Stdin, inErr = s.input(c.Stdin)
	}
	cmd.Stdout, outErr = s.output(c.Stdout)
	if cmd.Stderr = cmd.Stdout; c.Stderr != c.Stdout {
		cmd.Stderr, errErr = s.output(c.Stderr)
	}
	if err := errors.Join(inErr, outErr, errErr); err != nil {
		s.started()
		_ = s.drain()
		return nil, err
	}
	return s, nil
}

func (s *streams) input(from io.Reader) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.childEnds, s.ourEnds = append(s.childEnds, r), append(s.ourEnds, w)
	go func() {
		_, _ = io.Copy(w, from) // a child need not read its input
		_ = w.Close()
	}()
	return r, nil
}

func (s *streams) output(to io.Writer) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	if to == nil {
		to = io.Discard
	}
	s.childEnds, s.ourEnds = append(s.childEnds, w), append(s.ourEnds, r)
	s.copies.Go(func() error {
		buf := make([]byte, 32<<10)
		var lost error
		for {
			n, err := r.Read(buf)
			// Read on after a failed write, or the child would block.
			if n > 0 && lost == nil {
				_, lost = to.Write(buf[:n])
			}
			if err != nil {
				return lost
			}
			select {
			case s.activity <- struct{}{}:
			default:
			}
		}
	})
	return w, nil
}

func (s *streams) started() { closeAll(s.childEnds) }

// drain waits for the last output, and returns the first error in writing it.
func (s *streams) drain() error {
	giveUp := time.AfterFunc(drainLimit, func() { closeAll(s.ourEnds) })
	defer giveUp.Stop()
	defer closeAll(s.ourEnds)
	return s.copies.Wait()
}

func closeAll(files []*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}
