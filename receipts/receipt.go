package receipts

import (
	"encoding/json"
	"os"
	"time"

	"github.com/sluice/sluice/internal/atomicfile"
)

// Schema names the JSON form of a [Receipt].
const Schema = "check-receipt/v1"

// Tier says how much a run covered.
type Tier string

// The tiers. Only a pass of the full one opens a gate.
const (
	Light  Tier = "light"
	Full   Tier = "full"
	Verify Tier = "verify" // a story's own commands
)

// Receipt records that named checks passed, or failed, on exactly one content.
type Receipt struct {
	SchemaVersion string        `json:"schemaVersion"`
	WBS           string        `json:"wbs"` // the story's id, else the branch
	RunID         string        `json:"runId"`
	Tier          Tier          `json:"tier"`
	InputDigest   Digest        `json:"inputDigest"`
	Checks        []CheckRecord `json:"checks"`
	Status        Status        `json:"status"`
	CompletedAt   time.Time     `json:"completedAt"`
}

// CheckRecord is one check's line in a receipt.
type CheckRecord struct {
	ID         string `json:"id"`
	Cmd        string `json:"cmd"`
	Status     Status `json:"status"`
	DurationMS int64  `json:"durationMs"`
	LogPath    string `json:"logPath"`
	Key        Digest `json:"key"`
	Reused     bool   `json:"reused"`
}

// Skipped is the status of a check in a receipt that did not run.
const Skipped Status = "SKIPPED"

// ReceiptPath returns where the receipt for a tier and a digest is kept.
func (s *Store) ReceiptPath(tier Tier, digest Digest) string {
	return s.repo.StoreDir(receiptsDir, string(tier)+"-"+digest.String()+".json")
}

// Receipt returns the stored receipt, or nil where it is missing or damaged.
func (s *Store) Receipt(tier Tier, digest Digest) *Receipt {
	var r Receipt
	path := s.ReceiptPath(tier, digest)
	if !readJSON(path, &r) || r.SchemaVersion != Schema || r.Tier != tier || r.InputDigest != digest {
		return nil
	}
	markUsed(path)
	return &r
}

// PutReceipt stores r and returns its path.
func (s *Store) PutReceipt(r Receipt) (string, error) {
	r.SchemaVersion = Schema
	path := s.ReceiptPath(r.Tier, r.InputDigest)
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return "", err
	}
	if r.Status != Pass {
		_ = os.Remove(path) // an earlier pass must go, even if the disk is full
	}
	if err := atomicfile.Write(path, append(data, '\n')); err != nil {
		return "", err
	}
	return path, nil
}

func readJSON[T any](path string, into *T) bool {
	data, err := os.ReadFile(path)
	return err == nil && json.Unmarshal(data, into) == nil
}

func writeJSON[T any](path string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, data)
}
