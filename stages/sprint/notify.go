package sprint

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/proc"
)

// notify gives the report to the configured command, however the sprint ended.
// A command that fails changes no verdict.
func (s *session) notify(ctx context.Context, result *Result, stop error) {
	command := s.config.Sprint.Notify
	if command == "" {
		return
	}
	report := *result
	report.Report = checklist.NewReport(result.Rows...)
	report.Summary, report.DurationMS = result.Summary, time.Since(s.started).Milliseconds()
	if stop != nil {
		report.SetVerdict(checklist.Errored, stop.Error())
		report.ExitCode = fault.Code(stop)
	}
	timeout := time.Minute
	if ctx.Err() != nil {
		timeout = 2 * time.Second // Mage allows five for all that follows an interrupt
	}
	data, err := json.Marshal(report)
	if err == nil {
		_, err = proc.Output(context.WithoutCancel(ctx), proc.Cmd{
			Args: proc.Shell(command), Dir: s.repo.Root, Stdin: bytes.NewReader(append(data, '\n')), Timeout: timeout,
		})
	}
	if err != nil {
		result.Report = checklist.NewReport(append(result.Rows, checklist.Row{
			ID: "notify", Label: "the notify command runs",
			State: checklist.Warned, Detail: fmt.Sprintf("`%s`: %v", command, err), Fix: checklist.Fix{ByHand: "Mend notify under [sprint]."},
		})...)
		result.Summary = report.Summary
	}
}
