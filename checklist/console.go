package checklist

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

const frameInterval = 100 * time.Millisecond

// console shows progress: lines that stay and, on a terminal, blocks below
// them that are drawn again and again.
type console struct {
	w    io.Writer
	size func() (width, height int) // nil off a terminal

	mu     sync.Mutex
	blocks []*block
	drawn  int // lines of blocks now on the screen
	closed bool
}

type block struct{ lines []string }

func newConsole(w io.Writer) *console {
	c := &console{w: w}
	if fd, ok := terminal(w); ok {
		c.size = func() (int, int) {
			width, height, err := term.GetSize(fd)
			if err != nil || width == 0 || height == 0 {
				return 80, 24 // a new pseudo-terminal has no size
			}
			return width, height
		}
	}
	return c
}

// terminal returns the descriptor behind w if it is a terminal that
// understands escapes.
func terminal(w io.Writer) (fd int, ok bool) {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return 0, false
	}
	fd = int(file.Fd())
	return fd, term.IsTerminal(fd)
}

func (c *console) live() bool { return c.size != nil }

func (c *console) println(text string) {
	c.update(strings.TrimRight(plain(text), "\n")+"\n", func() {})
}

func (c *console) show(render func() []string) (stop func()) {
	b := &block{}
	c.update("", func() { c.blocks = append(c.blocks, b) })
	cancel := every(frameInterval, func() {
		var lines []string
		for _, line := range render() {
			lines = append(lines, strings.Split(plain(line), "\n")...)
		}
		c.update("", func() { b.lines = lines })
	})
	return func() {
		cancel()
		c.update("", func() { c.blocks = slices.DeleteFunc(c.blocks, func(other *block) bool { return other == b }) })
	}
}

// close clears the blocks and drops whatever comes later, so that nothing
// lands in the middle of the report.
func (c *console) close() {
	c.update("", func() { c.blocks, c.closed = nil, true })
}

// update applies change, then puts text and the blocks in the place of the old
// blocks. It is one write, so that the screen does not flicker.
func (c *console) update(text string, change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return
	}
	change()
	if c.drawn > 0 {
		text = fmt.Sprintf("\r\x1b[%dA\x1b[J", c.drawn) + text
	}
	lines := c.frame()
	if c.drawn = len(lines); c.drawn > 0 {
		// Wrapping is off meanwhile: wide characters must not add a line that
		// the next erase would miss.
		text += "\x1b[?7l" + strings.Join(lines, "\n") + "\x1b[?7h\n"
	}
	if text != "" {
		_, _ = io.WriteString(c.w, text) // lost progress is no reason to stop
	}
}

// frame returns the lines of the blocks, clipped to the terminal.
func (c *console) frame() []string {
	var lines []string
	for _, b := range c.blocks {
		lines = append(lines, b.lines...)
	}
	if len(lines) == 0 {
		return nil
	}
	width, height := c.size()
	// Erasing from the top row would push each frame into tmux's scrollback.
	if room := max(height-2, 1); len(lines) > room {
		lines = append(lines[:room-1], fmt.Sprintf("… %d more", len(lines)-room+1))
	}
	for i, line := range lines {
		runes := []rune(strings.ReplaceAll(line, "\t", " "))
		if len(runes) > width {
			runes = append(runes[:width-1], '…')
		}
		lines[i] = string(runes)
	}
	return lines
}

// every calls f at each interval until it is stopped.
func every(interval time.Duration, f func()) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				f()
			case <-ctx.Done():
				return
			}
		}
	}()
	return cancel
}
