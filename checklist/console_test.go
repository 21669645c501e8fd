package checklist

import (
	"context"
	"strings"
	"testing"
)

func TestProgressOffATerminal(t *testing.T) {
	var stdout, stderr strings.Builder
	err := Present(t.Context(), Output{JSON: true, Stdout: &stdout, Stderr: &stderr}, func(ctx context.Context) (*Report, error) {
		defer Live(ctx, func() []string { return []string{"live"} })()
		Progress(ctx, "story %s", "\x1b]0;title\a1.1")
		Progress(Quiet(ctx), "unheard")
		report := NewReport()
		return &report, nil
	})
	if err != nil || stderr.String() != "story 1.1\n" || !IsReport([]byte(stdout.String())) {
		t.Errorf("got %v, stderr %q, stdout %q", err, &stderr, &stdout)
	}
}

// writes is a terminal that hands each write to the test, and drops what the
// test is too slow for.
type writes chan string

func (w writes) Write(p []byte) (int, error) {
	select {
	case w <- string(p):
	default:
	}
	return len(p), nil
}

func TestALiveBlockIsClippedAndStaysBelowProgress(t *testing.T) {
	const (
		block = "\x1b[?7lone two …\nred\n… 2 more\x1b[?7h\n"
		erase = "\r\x1b[3A\x1b[J"
	)
	screen := make(writes, 1000)
	ctx := scope{console: &console{w: screen, size: func() (int, int) { return 9, 5 }}}.into(t.Context())
	stop := Live(ctx, func() []string { return []string{"one two three", "\x1b[31mred\nthird", "fourth"} })
	next := func(want string) {
		t.Helper()
		got := <-screen
		for got == erase+block { // the same frame again
			got = <-screen
		}
		if got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	next(block)
	Progress(ctx, "done")
	next(erase + "done\n" + block)
	stop()
	next(erase)
	Progress(ctx, "after")
	next("after\n")
}
