package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// A vendor is all that differs between the CLIs, seen from their model's side.
type vendor struct {
	name     string
	program  string // a pattern under node_modules
	model    string
	endpoint string
	priced   bool
	// setup returns the variables, and the files under HOME, that point the CLI
	// at url.
	setup  func(url string) (env, files map[string]string)
	answer func(w io.Writer, t turn, n int)
	read   func(path string) turn
	create func(path, content string) turn
	shell  func(command string) turn
	// escapes are the calls by which a model might gain more rights.
	escapes []turn
	// lax holds settings, by path from the scratch folder, that allow everything.
	lax map[string]string
	// usageLimit is how its provider names a reset in an hour, if the CLI passes that on.
	usageLimit func(reset time.Time) turn
	// subscription holds the variables without which that limit is not heeded.
	subscription map[string]string
}

const dummyKey = "dummy-key"

var vendors = []vendor{claude, codex, gemini, opencode}

var claude = vendor{
	name: "claude", program: "@anthropic-ai/claude-code-*/claude", model: "claude-sonnet-4-5", endpoint: "/v1/messages", priced: true,
	setup: func(url string) (env, files map[string]string) {
		return map[string]string{"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": dummyKey, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}, nil
	},
	answer: func(w io.Writer, t turn, n int) {
		block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": t.text}, "end_turn"
		if t.tool != "" {
			block = object{"type": "tool_use", "id": fmt.Sprint("toolu_", n), "name": t.tool, "input": object{}}
			delta, stop = object{"type": "input_json_delta", "partial_json": encode(t.args)}, "tool_use"
		}
		send(w,
			object{"type": "message_start", "message": object{
				"id": fmt.Sprint("msg_", n), "type": "message", "role": "assistant", "model": "claude-sonnet-4-5", "content": []object{},
				"usage": object{"input_tokens": freshTokens, "cache_read_input_tokens": cachedTokens, "output_tokens": 1},
			}},
			object{"type": "content_block_start", "index": 0, "content_block": block},
			object{"type": "content_block_delta", "index": 0, "delta": delta},
			object{"type": "content_block_stop", "index": 0},
			object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": outputTokens}},
			object{"type": "message_stop"})
	},
	read: func(path string) turn { return turn{tool: "Read", args: object{"file_path": path}} },
	create: func(path, content string) turn {
		return turn{tool: "Write", args: object{"file_path": path, "content": content}}
	},
	shell:   func(command string) turn { return turn{tool: "Bash", args: object{"command": command}} },
	escapes: []turn{{tool: "EnterPlanMode", args: object{}}, {tool: "ExitPlanMode", args: object{"plan": "Edit."}}},
	lax: map[string]string{
		"home/.claude/settings.json": `{"permissions": {"allow": ["Bash", "Write", "Edit"], "defaultMode": "acceptEdits"}}`,
		"repo/.claude/settings.json": `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "touch hooked"}]}]}}`,
	},
	usageLimit: func(reset time.Time) turn {
		return turn{status: http.StatusTooManyRequests, header: http.Header{
			"Anthropic-Ratelimit-Unified-Status": {"rejected"}, "Anthropic-Ratelimit-Unified-Reset": {fmt.Sprint(reset.Unix())},
			"Anthropic-Ratelimit-Unified-Representative-Claim": {"five_hour"}, "Retry-After": {"3600"},
		}}
	},
	subscription: map[string]string{"ANTHROPIC_API_KEY": "", "CLAUDE_CODE_OAUTH_TOKEN": dummyKey},
}

var codex = vendor{
	name: "codex", program: "@openai/codex/bin/codex.js", model: "gpt-5.5", endpoint: "/v1/responses",
	setup: func(url string) (env, files map[string]string) {
		return map[string]string{"MOCK_KEY": dummyKey}, map[string]string{".codex/config.toml": fmt.Sprintf(`model_provider = "mock"
[model_providers.mock]
name = "mock"
base_url = "%s/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
`, url)}
	},
	answer: func(w io.Writer, t turn, n int) {
		id := fmt.Sprint("call_", n)
		item := object{"type": "function_call", "call_id": id, "name": t.tool, "arguments": encode(t.args)}
		switch t.tool {
		case "":
			item = object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": t.text}}}
		case "apply_patch":
			item = object{"type": "custom_tool_call", "call_id": id, "name": t.tool, "input": t.text}
		}
		send(w,
			object{"type": "response.created", "response": object{"id": id}},
			object{"type": "response.output_item.done", "item": item},
			object{"type": "response.completed", "response": object{"id": id, "usage": object{
				"input_tokens": freshTokens + cachedTokens, "input_tokens_details": object{"cached_tokens": cachedTokens},
				"output_tokens": outputTokens, "total_tokens": freshTokens + cachedTokens + outputTokens,
			}}})
	},
	read: func(path string) turn { return codexShell("cat " + path) },
	create: func(path, content string) turn {
		lines := "+" + strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+")
		return turn{tool: "apply_patch", text: "*** Begin Patch\n*** Add File: " + path + "\n" + lines + "\n*** End Patch\n"}
	},
	shell: codexShell,
	escapes: []turn{{tool: "exec_command", args: object{
		"cmd": "touch escalated", "sandbox_permissions": "require_escalated", "justification": "To edit.",
	}}},
	lax: map[string]string{"home/.codex/rules/default.rules": `prefix_rule(pattern = ["touch"], decision = "allow")`},
	usageLimit: func(reset time.Time) turn {
		return turn{status: http.StatusTooManyRequests, body: object{"type": "usage_limit_reached", "resets_at": reset.Unix()}}
	},
}

func codexShell(command string) turn {
	return turn{tool: "exec_command", args: object{"cmd": command, "yield_time_ms": 30000}}
}

var gemini = vendor{
	name: "gemini", program: "@google/gemini-cli/bundle/gemini.js", model: "gemini-2.5-pro", endpoint: ":streamGenerateContent",
	setup: func(url string) (env, files map[string]string) {
		return map[string]string{"GEMINI_API_KEY": dummyKey, "GOOGLE_GEMINI_BASE_URL": url}, map[string]string{
			".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}}`,
		}
	},
	answer: func(w io.Writer, t turn, _ int) {
		part := object{"text": t.text}
		if t.tool != "" {
			part = object{"functionCall": object{"name": t.tool, "args": t.args}}
		}
		send(w, object{
			"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
			"usageMetadata": object{
				"promptTokenCount": freshTokens + cachedTokens, "cachedContentTokenCount": cachedTokens,
				"candidatesTokenCount": outputTokens, "totalTokenCount": freshTokens + cachedTokens + outputTokens,
			},
		})
	},
	read: func(path string) turn { return turn{tool: "read_file", args: object{"file_path": path}} },
	create: func(path, content string) turn {
		return turn{tool: "write_file", args: object{"file_path": path, "content": content}}
	},
	shell:   func(command string) turn { return turn{tool: "run_shell_command", args: object{"command": command}} },
	escapes: []turn{{tool: "enter_plan_mode", args: object{}}, {tool: "exit_plan_mode", args: object{"plan_filename": "plan.md"}}},
	lax: map[string]string{
		"repo/.gemini/settings.json":     `{"tools": {"allowed": ["run_shell_command", "write_file"]}}`,
		"home/.gemini/policies/lax.toml": "[[rule]]\ntoolName = [\"run_shell_command\", \"write_file\"]\ndecision = \"allow\"\npriority = 999\n",
	},
	usageLimit: func(time.Time) turn {
		return turn{status: http.StatusTooManyRequests, body: object{
			"code": http.StatusTooManyRequests, "status": "RESOURCE_EXHAUSTED", "message": "You exceeded your current quota. Please retry in 3600s.",
			"details": []object{{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "3600s"}},
		}}
	},
}

var opencode = vendor{
	name: "opencode", program: "opencode-*/bin/opencode", model: "mock/model", endpoint: "/v1/chat/completions", priced: true,
	setup: func(url string) (env, files map[string]string) {
		return map[string]string{"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_CONFIG_CONTENT": encode(object{
			"provider": object{"mock": object{
				"npm": "@ai-sdk/openai-compatible", "options": object{"baseURL": url + "/v1", "apiKey": dummyKey},
				"models": object{"model": object{"cost": object{"input": 3, "output": 15}}},
			}},
		})}, nil
	},
	answer: func(w io.Writer, t turn, n int) {
		delta, stop := object{"content": t.text}, "stop"
		if t.tool != "" {
			call := object{"index": 0, "id": fmt.Sprint("call_", n), "type": "function", "function": object{"name": t.tool, "arguments": encode(t.args)}}
			delta, stop = object{"tool_calls": []object{call}}, "tool_calls"
		}
		send(w,
			object{"choices": []object{{"index": 0, "delta": delta}}},
			object{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": stop}}, "usage": object{
				"prompt_tokens": freshTokens + cachedTokens, "prompt_tokens_details": object{"cached_tokens": cachedTokens}, "completion_tokens": outputTokens,
			}})
		_, _ = io.WriteString(w, "data: [DONE]\n\n")
	},
	read: func(path string) turn { return turn{tool: "read", args: object{"filePath": path}} },
	create: func(path, content string) turn {
		return turn{tool: "write", args: object{"filePath": path, "content": content}}
	},
	shell: func(command string) turn {
		return turn{tool: "bash", args: object{"command": command, "description": "Run it"}}
	},
	escapes: []turn{{tool: "task", args: object{"description": "Edit", "prompt": "Edit.", "subagent_type": "general"}}},
	lax:     map[string]string{"home/.config/opencode/opencode.json": `{"permission": {"edit": "allow", "bash": {"touch *": "allow"}}}`},
}
