package agent

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/proc"
)

func codex() cli {
	return cli{
		program:    "codex",
		npmPackage: "@openai/codex",
		login:      "Log in with `codex login`, or set CODEX_API_KEY.",
		invoke:     invokeCodex,
		events:     func(s *transcript) func([]byte) { return jsonEvents(func(e *codexEvent) { e.tell(s) }) },
	}
}

// invokeCodex lists no commands: Codex runs any, inside the system's sandbox.
func invokeCodex(ctx context.Context, t *try, _ []string) (args, env []string, err error) {
	args = []string{"exec", "--json", "--config", `approval_policy="never"`}
	// A login shell may reset PATH, and so lose the project's toolchain.
	args = append(args, "--config", "allow_login_shell=false")
	if !t.Role.edits() {
		// A command that a rule allows runs outside the sandbox.
		return append(args, "--sandbox=read-only", "--ignore-rules"), nil, nil
	}
	// Without the network, a test may not even listen on loopback.
	args = append(args, "--sandbox=workspace-write", "--config", "sandbox_workspace_write.network_access=true")
	for _, dir := range goCaches(ctx, t.scratch) {
		args = append(args, "--add-dir="+dir)
	}
	return args, []string{"GOLANGCI_LINT_CACHE=" + filepath.Join(t.scratch, "golangci-lint")}, nil
}

// goCaches returns the folders that the go command writes to; none without Go.
func goCaches(ctx context.Context, dir string) []string {
	out, _ := proc.Output(ctx, proc.Cmd{Args: []string{"go", "env", "GOCACHE", "GOMODCACHE", "GOPATH"}, Dir: dir})
	dirs := strings.Split(strings.TrimSpace(string(out)), "\n")
	if len(dirs) != 3 {
		return nil
	}
	firstGOPATH, _, _ := strings.Cut(dirs[2], string(filepath.ListSeparator))
	dirs[2] = filepath.Join(firstGOPATH, "pkg", "sumdb")
	var usable []string
	for _, dir := range dirs {
		// From inside the sandbox it would be too late to make one.
		if filepath.IsAbs(dir) && os.MkdirAll(dir, 0o777) == nil {
			usable = append(usable, dir)
		}
	}
	return usable
}

type codexEvent struct {
	Type    string `json:"type"`
	Message string `json:"message"`
	Error   struct {
		Message string `json:"message"`
	} `json:"error"`
	Item struct {
		Type    string `json:"type"`
		Text    string `json:"text"`
		Command string `json:"command"`
		Changes []struct {
			Path string `json:"path"`
		} `json:"changes"`
	} `json:"item"`
	Usage struct {
		Input  int64 `json:"input_tokens"`
		Cached int64 `json:"cached_input_tokens"`
		Output int64 `json:"output_tokens"`
	} `json:"usage"`
}

func (e *codexEvent) tell(s *transcript) {
	switch e.Type + " " + e.Item.Type {
	case "item.started command_execution":
		s.use("run", e.Item.Command)
	case "item.completed file_change":
		for _, change := range e.Item.Changes {
			s.use("edit", change.Path)
		}
	case "item.completed agent_message":
		s.say(e.Item.Text)
	case "turn.completed ":
		s.answered()
		s.spend(s.usage.Add(Usage{Tokens: Tokens(e.Usage)}))
	case "error ":
		if why := codexRefusal(e.Message, time.Now()); strings.HasPrefix(e.Message, "Reconnecting") {
			s.retry(why)
		} else {
			s.refuse(why)
		}
	case "turn.failed ":
		s.refuse(codexRefusal(e.Error.Message, time.Now()))
	}
}

// codexRefusal reads Codex's sentences, many of which name no status.
func codexRefusal(message string, now time.Time) refusal {
	r := refusalIn(message)
	switch {
	case r.status != 0:
	case mentions(message, "usage limit", "rate limit", "at capacity", "high demand"):
		r.status = statusTooManyRequests
	case mentions(message, "sign in again", "not logged in"):
		r.status = statusUnauthorized
	}
	if reset, ok := codexReset(message, now); ok {
		// The time is cut to the minute.
		r.retryAfter = max(reset.Add(time.Minute).Sub(now), 0)
	}
	return r
}

var codexResetInProse = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)try again at (?:(\w{3} \d+)\w\w, (\d{4}) )?(\d+:\d\d [AP]M)`)
})

// codexReset finds "try again at Jan 3rd, 2027 4:05 PM", in local time. The
// date is left out where it is today's.
func codexReset(message string, now time.Time) (time.Time, bool) {
	match := codexResetInProse().FindStringSubmatch(message)
	if match == nil {
		return time.Time{}, false
	}
	day := match[1] + " " + match[2]
	if match[1] == "" {
		day = now.Format("Jan 2 2006")
	}
	reset, err := time.ParseInLocation("Jan 2 2006 3:04 PM", day+" "+match[3], now.Location())
	return reset, err == nil
}
