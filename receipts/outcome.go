package receipts

import (
	"slices"
	"time"
)

// Status is how a check or a run ended.
type Status string

// The statuses of a receipt and of an outcome.
const (
	Pass Status = "PASS"
	Fail Status = "FAIL"
)

const outcomeSchema = "check-outcome/v1"

// Outcome is how one check, or one part of it, ended at a key.
type Outcome struct {
	SchemaVersion string    `json:"schemaVersion"`
	Key           Digest    `json:"key"`
	Status        Status    `json:"status"`
	DurationMS    int64     `json:"durationMs"`
	CompletedAt   time.Time `json:"completedAt"`
	LogPath       string    `json:"logPath,omitempty"`
	Detail        string    `json:"detail,omitempty"` // why it failed
	// Observed is what the run turned out to see beyond its key.
	Observed []Observation `json:"observed,omitempty"`
	// AmongStrays is set where the run may have used ignored files or empty folders unobserved.
	AmongStrays bool    `json:"amongStrays,omitempty"`
	Origin      *Origin `json:"origin,omitempty"`
}

// Observation is a probe with the answers under which an outcome stands. There
// are two where the run itself changed the answer.
type Observation struct {
	Probe
	Digests []Digest `json:"digests"`
}

// Holds reports whether every observation is still true of t.
func (t *Tree) Holds(observed []Observation) bool {
	for _, o := range observed {
		if reading, err := t.Read(o.Probe); err != nil || !slices.Contains(o.Digests, reading.Digest()) {
			return false
		}
	}
	return true
}
