package checklist

import (
	"os"
	"strings"

	"github.com/sluice/sluice/internal/proc"
)

// The runner of GitHub Actions obeys commands in whatever a step prints: a line
// that starts with "::", even after spaces, and "##[" anywhere in a line.
func inGitHubActions() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

// plain returns s as text that neither a terminal nor a CI runner will obey.
func plain(s string) string {
	s = proc.Plain(s)
	if !inGitHubActions() {
		return s
	}
	const zeroWidthSpace = "\u200b"
	var inert strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(s, "##[", "##"+zeroWidthSpace+"[")) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			line = strings.Replace(line, "::", ":"+zeroWidthSpace+":", 1)
		}
		inert.WriteString(line)
	}
	return inert.String()
}

// inertJSON does the same for a JSON document, and keeps its values.
func inertJSON(document string) string {
	return strings.ReplaceAll(document, "##[", `##\u005b`)
}
