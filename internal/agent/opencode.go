package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/fault"
)

func opencode() cli {
	return cli{
		program:    "opencode",
		npmPackage: "opencode-ai",
		login:      "Log in with `opencode auth login`, or set your provider's key.",
		invoke:     invokeOpencode,
		events:     func(s *transcript) func([]byte) { return jsonEvents(func(e *opencodeEvent) { e.tell(s) }) },
		diagnostic: opencodeDiagnostic,
	}
}

// opencodeRules maps a tool to its patterns, and each to "allow" or "deny".
// The last match wins, and JSON's sorted keys put "*" first.
type opencodeRules map[string]map[string]string

// invokeOpencode defines an agent of Sluice's own. Its rules come after the
// user's, and so prevail; the built-in plan agent can write through the shell.
func invokeOpencode(_ context.Context, t *try, allowed []string) (args, env []string, err error) {
	allow, deny := map[string]string{"*": "allow"}, map[string]string{"*": "deny"}
	rules := opencodeRules{
		"*": deny, "glob": allow, "grep": allow, "list": allow, "external_directory": allow,
		"read": {"*": "allow", "*.env": "deny", "*.env.*": "deny", "*.env.example": "allow"},
	}
	if t.Role.edits() {
		commands := map[string]string{"*": "deny"}
		for _, prefix := range allowed {
			commands[prefix+" *"] = "allow"
		}
		// A subagent would not be held to these rules. Outside the tree, it may only read.
		rules = opencodeRules{"bash": commands, "task": deny, "external_directory": allow, "edit": {"*": "allow", "../*": "deny"}}
	}
	content, err := withOpencodeAgent(cmp.Or(os.Getenv(opencodeConfigVar), "{}"), rules)
	if err != nil {
		return nil, nil, fault.Usage("%s is not plain JSON: %w", opencodeConfigVar, err).WithFix("Correct it, or move it to opencode.json.")
	}
	dir, err := filepath.Abs(t.Dir)
	// Without a title, it pays a model to write one.
	args = []string{"run", "--format=json", "--agent=sluice", "--title=Sluice " + string(t.Role), "--dir=" + dir, "--print-logs", "--log-level=ERROR"}
	return args, []string{opencodeConfigVar + "=" + content}, err
}

const opencodeConfigVar = "OPENCODE_CONFIG_CONTENT"

// withOpencodeAgent adds the agent "sluice" to a configuration. No other agent
// runs, so the configuration's own are dropped.
func withOpencodeAgent(content string, rules opencodeRules) (string, error) {
	var settings map[string]json.RawMessage
	if err := json.Unmarshal([]byte(content), &settings); err != nil {
		return "", err
	}
	if settings == nil {
		settings = map[string]json.RawMessage{}
	}
	permission, _ := json.Marshal(rules) // maps of strings cannot fail
	settings["agent"] = json.RawMessage(`{"sluice":{"mode":"primary","permission":` + string(permission) + `}}`)
	merged, err := json.Marshal(settings)
	return string(merged), err
}

type opencodeEvent struct {
	Type string `json:"type"`
	Part struct {
		Text  string `json:"text"`
		Tool  string `json:"tool"`
		State struct {
			Title string `json:"title"`
		} `json:"state"`
		Reason string  `json:"reason"`
		Cost   float64 `json:"cost"`
		Tokens struct {
			Input     int64 `json:"input"`
			Output    int64 `json:"output"`
			Reasoning int64 `json:"reasoning"`
			Cache     struct {
				Read  int64 `json:"read"`
				Write int64 `json:"write"`
			} `json:"cache"`
		} `json:"tokens"`
	} `json:"part"`
	Error struct {
		Name string `json:"name"`
		Data struct {
			Message    string            `json:"message"`
			StatusCode int               `json:"statusCode"`
			Headers    map[string]string `json:"responseHeaders"`
		} `json:"data"`
	} `json:"error"`
}

func (e *opencodeEvent) tell(s *transcript) {
	switch e.Type {
	case "step_start":
		s.answered()
	case "text":
		s.say(e.Part.Text)
	case "tool_use":
		s.use(e.Part.Tool, e.Part.State.Title)
	case "step_finish":
		s.spend(s.usage.Add(e.usage()))
		// It has no budget of its own.
		if budget := s.try.BudgetUSD; budget > 0 && s.usage.KnownUSD() >= budget && e.Part.Reason != "stop" {
			s.halt(OverBudget)
		}
	case "error":
		delay, _ := strconv.Atoi(e.Error.Data.Headers["retry-after"])
		s.refuse(refusal{status: e.Error.Data.StatusCode, message: cmp.Or(e.Error.Data.Message, e.Error.Name), retryAfter: seconds(float64(delay))})
	}
}

// opencodeDiagnostic reads the only sign of a retry, which names no status. An
// error that opencode does not retry is followed at once by a final one.
func opencodeDiagnostic(s *transcript, line string) {
	_, message, _ := strings.Cut(line, " error.error=")
	switch {
	case !strings.HasPrefix(line, "timestamp=") || !strings.Contains(line, ` message="stream error" `):
	case mentions(message, "too many requests", "rate limit", "usage limit", "overloaded"):
		s.retry(refusal{status: statusTooManyRequests, message: message})
	default:
		s.note(refusal{status: statusServerError, message: message})
	}
}

func (e *opencodeEvent) usage() Usage {
	t := e.Part.Tokens
	usage := Usage{Tokens: Tokens{Input: t.Input + t.Cache.Read + t.Cache.Write, Cached: t.Cache.Read, Output: t.Output + t.Reasoning}}
	// A model with no known price is reported as costing 0.
	if e.Part.Cost > 0 {
		usage.CostUSD = &e.Part.Cost
	}
	return usage
}
