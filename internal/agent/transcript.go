package agent

import (
	"cmp"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/proc"
)

// longestOwnWait is how long a CLI may wait for a provider by itself. That
// keeps its conversation, but counts against its timeouts, so a longer wait is
// taken over by [Agent.Run].
const longestOwnWait = 2 * time.Minute

// A transcript is what one try of a CLI has told so far, in terms common to
// them all. It keeps the last message and a few numbers, never the stream.
type transcript struct {
	cli            cli
	try            *try
	stdout, stderr io.WriteCloser

	mu        sync.Mutex // held while a line of either stream is read
	text      proc.Tail
	model     string
	usage     Usage
	worked    bool      // the model has answered
	refusal   *refusal  // the provider's last, unless the model has answered since
	refusedAt time.Time // of the first in the current series
	ending    Ending    // once set, it stands
}

func newTranscript(c cli, t *try) *transcript {
	s := &transcript{cli: c, try: t, text: proc.Tail{Max: maxText}}
	s.stdout = s.lines(c.events(s))
	s.stderr = s.lines(func(line []byte) {
		if c.diagnostic != nil {
			c.diagnostic(s, string(line))
		}
	})
	return s
}

func (s *transcript) lines(read func([]byte)) io.WriteCloser {
	return proc.Lines(func(line []byte) {
		s.mu.Lock()
		defer s.mu.Unlock()
		read(line)
	})
}

func (s *transcript) streams() (stdout, stderr io.Writer) { return s.stdout, s.stderr }

// say notes a whole message of the model.
func (s *transcript) say(text string) {
	s.clearText()
	s.addText(text)
	s.progress(text)
}

func (s *transcript) clearText() { s.text = proc.Tail{Max: maxText} }

func (s *transcript) addText(text string) { _, _ = s.text.Write([]byte(text)) }

// use notes a call of a tool.
func (s *transcript) use(tool, subject string) { s.progress(tool + " " + subject) }

func (s *transcript) progress(text string) {
	s.answered()
	s.try.emit(Event{Kind: Working, Text: text, Usage: s.usage})
}

func (s *transcript) answered() {
	if s.worked = true; s.ending == "" {
		s.refusal = nil
	}
}

// spend notes the usage of the whole try so far.
func (s *transcript) spend(usage Usage) {
	s.usage = usage
	s.try.emit(Event{Kind: Spent, Usage: usage})
}

// refuse notes an error at which the CLI gives up. Only its own error events
// may lead here, never what the model or a tool wrote.
func (s *transcript) refuse(r refusal) {
	r.final = true
	s.note(r)
}

// retry notes an error after which the CLI means to try again by itself.
func (s *transcript) retry(r refusal) {
	switch {
	case !s.note(r) || !r.passes():
	case r.retryAfter > longestOwnWait:
		s.halt(RateLimited)
	default:
		s.try.emit(Event{Kind: Waiting, Text: "rate limit: " + s.cli.program + " is retrying", Wait: r.retryAfter, Usage: s.usage})
	}
}

// note is false where r is no news. The two streams are read side by side, so
// the notice of a retry may arrive after the error that ended the retries.
func (s *transcript) note(r refusal) bool {
	if s.ending != "" || s.refusal != nil && s.refusal.final && !r.final {
		return false
	}
	if s.refusal == nil {
		s.refusedAt = time.Now()
	}
	s.refusal = &r
	return true
}

func (s *transcript) halt(ending Ending) {
	s.ending = cmp.Or(s.ending, ending)
	s.try.stop()
}

func (s *transcript) outcome(exitCode int, stderr string) outcome {
	_, _ = s.stdout.Close(), s.stderr.Close() // for last lines that lack a newline
	out := outcome{text: s.text.String(), model: oneLine(s.model), usage: s.usage, ending: s.ending}
	last := s.refusal
	switch {
	case exitCode == 0 && s.ending == "" && (last == nil || !last.final):
		return out
	case last == nil:
		// Standard error may repeat the model's words, so it explains but never decides.
		last, out.detail = &refusal{}, complaint(stderr)
	case last.status == 0 && s.cli.statusOf != nil:
		last.status = s.cli.statusOf(exitCode)
	}
	out.detail, out.retryAfter = cmp.Or(last.message, out.detail), last.retryAfter
	switch {
	case s.ending == OverBudget:
		out.detail = "the agent used up the budget"
	case last.passes():
		out.ending, out.waited = RateLimited, time.Since(s.refusedAt)
	case last.needsLogin():
		out.ending, out.fix = SetupFault, s.cli.login
	case last.lasts(), !s.worked && (exitCode > 0 || s.refusal != nil):
		// If the model never answered, no story can be at fault.
		out.ending = SetupFault
		out.fix = fmt.Sprintf("Check that %s is up to date and works by itself, with the models named in %s. %s",
			s.cli.program, config.FileName, s.cli.login)
	}
	return out
}
