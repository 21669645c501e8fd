package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/proc"
)

// The exit codes with which a command agent asks not to be judged.
const (
	exitRateLimit     = 75 // EX_TEMPFAIL
	exitNoPermission  = 77 // EX_NOPERM
	exitNotExecutable = 126
	exitNotFound      = 127
)

const commandFix = "Install the program, or correct the agent's command in " + config.FileName +
	". It runs in a fresh worktree, so a script named by a relative path must be committed and executable."

// A command is an agent of the user's own: a shell command that takes the
// prompt on its standard input and prints its final message.
type command struct{ script string }

// find looks only for what the command starts with, and for the script that
// this is to interpret. What follows may be conditional, or made on the way.
func (c command) find(dir string) error {
	calls, err := proc.Calls(c.script)
	if err != nil {
		return fault.Usage("the agent's command is not valid shell: %w", err).WithFix("Correct it in %s.", config.FileName)
	}
	for i, call := range calls {
		if i > 0 && (!call.Script || !slices.Contains(calls[0].Words, call.Words[0])) {
			break
		}
		if c.lacks(call, dir) {
			return fault.Broke("the agent's program %s is missing or cannot be run", call.Words[0]).WithFix(commandFix)
		}
	}
	return nil
}

// lacks is false where only the shell could tell.
func (c command) lacks(call proc.Call, dir string) bool {
	name := call.Words[0]
	if strings.ContainsAny(call.Dir+name, "$`~*?\\") {
		return false
	}
	if !call.Script && !strings.Contains(name, "/") {
		_, err := exec.LookPath(name)
		return err != nil && !strings.Contains(c.script, "PATH=")
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, call.Dir, name)
	}
	info, err := os.Stat(name)
	return err != nil || !call.Script && info.Mode()&0o111 == 0
}

func (c command) prepare(_ context.Context, t *try) (launch, error) {
	out := &commandOutput{stdout: proc.Tail{Max: maxText}, reportPath: filepath.Join(t.scratch, "report.json"), emit: t.emit}
	budget := ""
	if t.BudgetUSD > 0 {
		budget = dollars(t.BudgetUSD)
	}
	return launch{
		args: proc.Shell(c.script),
		env: []string{
			"SLUICE_ROLE=" + string(t.Role),
			"SLUICE_STORY=" + t.Story,
			"SLUICE_ATTEMPT=" + strconv.Itoa(t.Attempt),
			"SLUICE_MODEL=" + t.model,
			"SLUICE_BUDGET_USD=" + budget,
			"SLUICE_REPORT=" + out.reportPath,
		},
		prompt: t.Prompt,
		output: out,
	}, nil
}

// dollars writes a budget, never rounded down to nothing.
func dollars(usd float64) string { return strconv.FormatFloat(max(usd, 0.0001), 'f', 4, 64) }

type commandOutput struct {
	stdout     proc.Tail
	reportPath string
	emit       func(Event)
}

func (o *commandOutput) streams() (stdout, stderr io.Writer) { return &o.stdout, io.Discard }

func (o *commandOutput) outcome(exitCode int, stderr string) outcome {
	report, err := readCommandReport(o.reportPath)
	if err != nil {
		o.emit(Event{Kind: Warning, Text: "the agent's cost is unknown, because its $SLUICE_REPORT is not valid: " + err.Error()})
	}
	out := outcome{
		text:  o.stdout.String(),
		model: oneLine(report.Model),
		usage: Usage{
			Tokens:  Tokens{Input: report.InputTokens, Cached: report.CachedTokens, Output: report.OutputTokens},
			CostUSD: report.CostUSD,
		},
		retryAfter: seconds(report.RetryAfterSeconds),
	}
	out.detail = cmp.Or(lastLine(stderr), lastLine(out.text))
	switch exitCode {
	case exitRateLimit:
		out.ending = RateLimited
	case exitNoPermission:
		out.ending, out.fix = SetupFault, "Renew the agent's login or key, then run the same command again."
		out.detail = cmp.Or(out.detail, "it exited with code 77")
	case exitNotExecutable, exitNotFound:
		out.ending, out.fix = SetupFault, commandFix
	}
	return out
}

// A commandReport is what a command agent may write to $SLUICE_REPORT.
type commandReport struct {
	CostUSD           *float64 `json:"costUsd"`
	InputTokens       int64    `json:"inputTokens"`
	CachedTokens      int64    `json:"cachedTokens"`
	OutputTokens      int64    `json:"outputTokens"`
	Model             string   `json:"model"`
	RetryAfterSeconds float64  `json:"retryAfterSeconds"`
}

func readCommandReport(path string) (commandReport, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return commandReport{}, nil
	} else if err != nil {
		return commandReport{}, err
	}
	defer file.Close()
	var report commandReport
	decoder := json.NewDecoder(io.LimitReader(file, 64<<10))
	decoder.DisallowUnknownFields() // a misspelt costUsd would switch the budget off unnoticed
	switch err := decoder.Decode(&report); {
	case err != nil:
		return commandReport{}, err
	case decoder.More():
		return commandReport{}, errors.New("it holds more than one value")
	case report.CostUSD != nil && *report.CostUSD < 0, min(report.InputTokens, report.CachedTokens, report.OutputTokens) < 0:
		return commandReport{}, errors.New("it holds a negative number")
	}
	return report, nil
}
