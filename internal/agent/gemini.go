package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func gemini() cli {
	return cli{
		program:    "gemini",
		npmPackage: "@google/gemini-cli",
		login:      "Run `gemini` once to log in, or set GEMINI_API_KEY.",
		invoke:     invokeGemini,
		events:     func(s *transcript) func([]byte) { return jsonEvents(func(e *geminiEvent) { e.tell(s) }) },
		diagnostic: geminiDiagnostic,
		statusOf:   geminiStatus,
	}
}

// geminiReadOnly takes the place of plan mode, which the model can leave at will.
const geminiReadOnly = `[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
toolName = ["read_file", "list_directory", "glob", "grep_search"]
decision = "allow"
priority = 999
`

// geminiEdit keeps the model out of plan mode, since leaving that allows everything.
const geminiEdit = `[[rule]]
toolName = ["enter_plan_mode", "exit_plan_mode"]
decision = "deny"
priority = 999

[[rule]]
toolName = "run_shell_command"
commandPrefix = %s
decision = "allow"
priority = 0
`

func invokeGemini(_ context.Context, t *try, allowed []string) (args, env []string, err error) {
	mode, policy := "default", geminiReadOnly
	if t.Role.edits() {
		prefixes, _ := json.Marshal(allowed) // a list of strings is the same in TOML
		mode, policy = "auto_edit", fmt.Sprintf(geminiEdit, prefixes)
	}
	file := filepath.Join(t.scratch, "policy.toml")
	args = []string{"--output-format=stream-json", "--skip-trust", "--approval-mode=" + mode, "--policy=" + file}
	if home, err := os.UserHomeDir(); err == nil && t.Role.edits() {
		// The flag displaces the user's own rules, which may forbid more.
		args = append(args, "--policy="+filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini", "policies"))
	}
	return args, nil, os.WriteFile(file, []byte(policy), 0o400)
}

type geminiEvent struct {
	Type       string `json:"type"`
	Model      string `json:"model"`
	Role       string `json:"role"`
	Content    string `json:"content"`
	ToolName   string `json:"tool_name"`
	Parameters struct {
		Command  string `json:"command"`
		FilePath string `json:"file_path"`
		Pattern  string `json:"pattern"`
	} `json:"parameters"`
	Status string `json:"status"`
	Error  struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	} `json:"error"`
	Stats struct {
		Input  int64 `json:"input_tokens"`
		Cached int64 `json:"cached"`
		Output int64 `json:"output_tokens"`
		Total  int64 `json:"total_tokens"`
	} `json:"stats"`
}

func (e *geminiEvent) tell(s *transcript) {
	switch {
	case e.Type == "init":
		s.model = e.Model
	case e.Type == "message" && e.Role == "assistant":
		s.answered()
		s.addText(e.Content)
	case e.Type == "tool_use":
		s.clearText() // the final message is what follows the last tool
		s.use(e.ToolName, cmp.Or(e.Parameters.Command, e.Parameters.FilePath, e.Parameters.Pattern))
	case e.Type == "result":
		// Only the total counts reasoning.
		s.spend(Usage{Tokens: Tokens{Input: e.Stats.Input, Cached: e.Stats.Cached, Output: max(e.Stats.Output, e.Stats.Total-e.Stats.Input)}})
		if e.Status != "error" {
			s.answered()
		} else if e.Error.Type != "FatalCancellationError" { // which only says that Sluice stopped it
			s.refuse(refusalIn(e.Error.Message))
		}
	}
}

func geminiDiagnostic(s *transcript, line string) {
	if strings.HasPrefix(line, "Attempt ") && strings.Contains(line, "Retrying") {
		why := refusalIn(line)
		if why.status == 0 && mentions(line, "quota", "exhausted") {
			why.status = statusTooManyRequests
		}
		s.retry(why)
	}
}

// geminiStatus undoes Gemini's habit of exiting with the status modulo 256.
func geminiStatus(exitCode int) int {
	if status := exitCode + 256; status >= statusUnauthorized {
		return status
	}
	return 0
}
