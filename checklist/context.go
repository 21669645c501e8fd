package checklist

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sluice/sluice/internal/proc"
)

// scope is what a context tells a target about how it was called.
type scope struct {
	program string
	args    []string // of the process
	console *console // nil where progress is not shown
	verbose bool
}

type scopeKey struct{}

func scopeOf(ctx context.Context) scope {
	s, _ := ctx.Value(scopeKey{}).(scope)
	s.program = cmp.Or(s.program, "mage")
	return s
}

func (s scope) into(ctx context.Context) context.Context {
	return context.WithValue(ctx, scopeKey{}, s)
}

// justRun returns the words of the command being run, less the flag that
// changes only the form of its answer.
func (s scope) justRun() []string {
	if len(s.args) == 0 {
		return nil
	}
	return slices.DeleteFunc(append([]string{s.program}, s.args...), func(word string) bool {
		return word == "-json" || word == "--json"
	})
}

// WithProgram names the program through which the user calls targets, for
// [Command]. The default is "mage".
func WithProgram(ctx context.Context, program string) context.Context {
	s := scopeOf(ctx)
	s.program = program
	return s.into(ctx)
}

// Command returns the shell command that calls a target in the way that the
// user called this one, such as "mage check:full -force".
func Command(ctx context.Context, words ...string) string {
	return proc.Quote(append([]string{scopeOf(ctx).program}, words...)...)
}

// Verbose reports whether the user asked for detail.
func Verbose(ctx context.Context) bool { return scopeOf(ctx).verbose }

// Quiet returns a context under which no progress is shown, for a target that
// runs another and reports on it in its own words.
func Quiet(ctx context.Context) context.Context {
	s := scopeOf(ctx)
	s.console = nil
	return s.into(ctx)
}

// Progress prints a line of plain text to standard error. It does nothing
// outside [Present] or under [Quiet], and is safe for concurrent use.
func Progress(ctx context.Context, format string, args ...any) {
	if c := scopeOf(ctx).console; c != nil {
		c.println(fmt.Sprintf(format, args...))
	}
}

// Live keeps the lines that render returns at the foot of the terminal, below
// what [Progress] prints, until stop is called. They are shown as plain text
// and clipped to the terminal's size. Off a terminal Live does nothing.
//
// Render is called about ten times a second from another goroutine, with no
// lock held. Stop does not wait for a call that is under way, so it may be
// called under a lock that render takes.
func Live(ctx context.Context, render func() []string) (stop func()) {
	c := scopeOf(ctx).console
	if c == nil || !c.live() {
		return func() {}
	}
	return c.show(render)
}
