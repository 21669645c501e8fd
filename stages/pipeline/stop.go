package pipeline

import (
	"context"
	"encoding/json"
	"io"
	"os"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/atomicfile"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/stages/check"
)

// StopOptions is what a coding agent tells its stop hook.
type StopOptions struct {
	Dir   string    // any folder of the work tree
	Event io.Reader // the hook's standard input
}

// StopResult is the light tier's report, and what the agent should do about it.
type StopResult struct {
	checklist.Report
	// SendBack asks for another turn, with the report as its prompt.
	SendBack bool `json:"sendBack"`
}

const (
	// maxSendBacks bounds what one prompt of the user's can cost.
	maxSendBacks  = 3
	maxEventBytes = 16 << 20
)

// sendBacks is what one stop hook leaves for the next.
type sendBacks struct {
	Version int    `json:"version"`
	Count   int    `json:"count"`
	Digest  string `json:"digest"`
}

// Stop runs the light tier when an interactive agent is about to end its turn.
// A failure sends the agent back, unless it has had that answer for this same
// content, or three times in a row.
func Stop(ctx context.Context, o StopOptions) (*StopResult, error) {
	if os.Getenv("SLUICE_ROLE") != "" {
		return &StopResult{Report: checklist.NewReport()}, nil // a sprint has gates of its own
	}
	var event struct {
		Again bool `json:"stop_hook_active"`
	}
	// An event that cannot be read is taken for a repeat, which can never loop.
	if err := json.NewDecoder(io.LimitReader(o.Event, maxEventBytes)).Decode(&event); err != nil && err != io.EOF {
		event.Again = true
	}
	repo, err := git.Open(ctx, o.Dir)
	if err != nil {
		return nil, err
	}
	light, err := check.Light(ctx, check.Options{Dir: repo.Root})
	if err != nil {
		return nil, err
	}

	result := &StopResult{Report: light.Report}
	record := repo.LocalDir("send-backs.json")
	var last sendBacks
	if event.Again {
		last = readSendBacks(record)
	}
	if light.Counts.Failed == 0 || last.Count >= maxSendBacks || event.Again && last.Digest == light.InputDigest {
		return result, nil
	}
	text, err := json.Marshal(sendBacks{Version: 1, Count: last.Count + 1, Digest: light.InputDigest})
	if err != nil {
		return nil, err
	}
	// Where nothing can be counted, the agent is sent back only once.
	result.SendBack = atomicfile.Write(record, text) == nil || !event.Again
	result.Next = []string{"Mend the cause of each failure before you stop. Do not weaken a check or a test to get past it."}
	return result, nil
}

// readSendBacks takes a record that it cannot read for one that is used up.
func readSendBacks(path string) (last sendBacks) {
	if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &last) != nil || last.Version != 1 {
		last.Count = maxSendBacks
	}
	return last
}
