package agent

import (
	"strings"
	"time"

	"github.com/sluice/sluice/internal/proc"
)

// maxText bounds an agent's final message.
const maxText = 1 << 20

// oneLine makes an agent's words fit for a progress line or an error message.
func oneLine(s string) string {
	const width = 300
	s = strings.Join(strings.Fields(proc.Plain(s[:min(len(s), 16*width)])), " ")
	if len(s) > width {
		return strings.ToValidUTF8(s[:width], "") + "…"
	}
	return s
}

func lastLine(s string) string {
	s = strings.TrimSpace(s)
	return s[strings.LastIndexByte(s, '\n')+1:]
}

// explained adds the agent's own words, if it had any, to what happened.
func explained(what, words string) string {
	if words = oneLine(words); words == "" {
		return what
	}
	return what + ": " + words
}

// span writes a duration as a person would: 30m, not 30m0s.
func span(d time.Duration) string {
	if d > time.Second {
		d = d.Round(time.Second)
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}
