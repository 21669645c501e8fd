package agent

import (
	"cmp"
	"context"
	"time"
)

func claude() cli {
	return cli{
		program:    "claude",
		npmPackage: "@anthropic-ai/claude-code",
		login:      "Log in with `claude auth login`, or set ANTHROPIC_API_KEY.",
		invoke:     invokeClaude,
		events:     func(s *transcript) func([]byte) { return jsonEvents((&claudeReader{transcript: s}).read) },
	}
}

func invokeClaude(_ context.Context, t *try, allowed []string) (args, env []string, err error) {
	args = []string{"--print", "--output-format=stream-json", "--verbose"}
	if t.BudgetUSD > 0 {
		args = append(args, "--max-budget-usd="+dollars(t.BudgetUSD))
	}
	// Reading is allowed anywhere, since a prompt names logs outside the worktree.
	args = append(args, "--allowedTools", "Read", "Grep", "Glob")
	if !t.Role.edits() {
		// Hooks and MCP servers could write, whatever the list of tools.
		return append(args, "--permission-mode=dontAsk", "--tools=Read,Grep,Glob",
			"--strict-mcp-config", `--settings={"disableAllHooks":true}`), nil, nil
	}
	for _, prefix := range allowed {
		args = append(args, "Bash("+prefix+" *)")
	}
	// Work done in a worktree of its own would never be seen.
	return append(args, "--permission-mode=acceptEdits", "--disallowedTools=EnterWorktree"), nil, nil
}

type claudeEvent struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	Model   string `json:"model"`
	Error   string `json:"error"`
	Message struct {
		ID      string      `json:"id"`
		Usage   claudeUsage `json:"usage"`
		Content []struct {
			Type  string `json:"type"`
			Text  string `json:"text"`
			Name  string `json:"name"`
			Input struct {
				Command  string `json:"command"`
				FilePath string `json:"file_path"`
				Pattern  string `json:"pattern"`
			} `json:"input"`
		} `json:"content"`
	} `json:"message"`

	ErrorStatus  int     `json:"error_status"`
	RetryDelayMS float64 `json:"retry_delay_ms"`
	RateLimit    struct {
		Status   string `json:"status"`
		ResetsAt int64  `json:"resetsAt"`
	} `json:"rate_limit_info"`

	Result         string   `json:"result"`
	IsError        bool     `json:"is_error"`
	APIErrorStatus int      `json:"api_error_status"`
	CostUSD        *float64 `json:"total_cost_usd"`
	// Unlike "usage", this counts subagents.
	ModelUsage map[string]claudeModelUsage `json:"modelUsage"`
}

type claudeUsage struct {
	Input      int64 `json:"input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

type claudeModelUsage struct {
	Input      int64 `json:"inputTokens"`
	CacheWrite int64 `json:"cacheCreationInputTokens"`
	CacheRead  int64 `json:"cacheReadInputTokens"`
	Output     int64 `json:"outputTokens"`
}

func (u claudeUsage) tokens() Tokens {
	return Tokens{Input: u.Input + u.CacheWrite + u.CacheRead, Cached: u.CacheRead, Output: u.Output}
}

type claudeReader struct {
	*transcript
	messageID string    // each block of a message repeats its usage
	resetsAt  time.Time // of a subscription's limit that has been reached
}

func (r *claudeReader) read(e *claudeEvent) {
	switch {
	case e.Type == "system" && e.Subtype == "init":
		r.model = e.Model
	case e.Type == "system" && e.Subtype == "api_retry":
		r.retrying(refusal{status: e.ErrorStatus, message: e.Error, retryAfter: seconds(e.RetryDelayMS / 1000)})
	case e.Type == "rate_limit_event" && e.RateLimit.Status == "rejected":
		r.resetsAt = time.Unix(e.RateLimit.ResetsAt, 0)
	case e.Type == "assistant" && e.Error == "": // an API error poses as a message too
		r.message(e)
	case e.Type == "result":
		r.result(e)
	}
}

func (r *claudeReader) retrying(why refusal) {
	// Claude would retry a bad key for three minutes. One retry is left to it,
	// to refresh a login; and it is never stopped with a cost still to report.
	hopeless := why.needsLogin() && r.refusal != nil && r.refusal.needsLogin() && !r.worked
	if r.retry(why); hopeless {
		r.halt(SetupFault)
	}
}

func (r *claudeReader) message(e *claudeEvent) {
	if e.Message.ID != r.messageID {
		r.messageID = e.Message.ID
		r.spend(r.usage.Add(Usage{Tokens: e.Message.Usage.tokens()}))
	}
	r.answered()
	for _, block := range e.Message.Content {
		switch block.Type {
		case "text":
			r.say(block.Text)
		case "tool_use":
			r.use(block.Name, cmp.Or(block.Input.Command, block.Input.FilePath, block.Input.Pattern))
		}
	}
}

// result reads the last event, whose subtype is "success" after an API error too.
func (r *claudeReader) result(e *claudeEvent) {
	total := Usage{CostUSD: e.CostUSD}
	for _, usage := range e.ModelUsage {
		total = total.Add(Usage{Tokens: claudeUsage(usage).tokens()})
	}
	r.spend(total)
	switch {
	case e.Subtype == "error_max_budget_usd":
		r.ending = OverBudget
	case e.IsError:
		r.refuse(refusal{status: e.APIErrorStatus, message: cmp.Or(e.Result, e.Subtype), retryAfter: max(time.Until(r.resetsAt), 0)})
	default:
		r.answered()
		r.clearText()
		r.addText(e.Result)
	}
}
