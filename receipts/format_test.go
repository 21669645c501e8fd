package receipts_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sluice/sluice/internal/atomicfile"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/receipts"
)

// What version 1 stored. Every later release must open it whole.
const (
	keyV1     = "0101010101010101010101010101010101010101010101010101010101010101"
	receiptV1 = `{"schemaVersion":"check-receipt/v1","wbs":"main","runId":"r1","tier":"full","inputDigest":"` + keyV1 + `",
"checks":[{"id":"lint","cmd":"lint .","status":"PASS","durationMs":7,"logPath":"l.log","key":"` + keyV1 + `","reused":true}],
"status":"PASS","completedAt":"2027-01-02T03:04:05Z"}`
	outcomeV1 = `{"schemaVersion":"check-outcome/v1","key":"` + keyV1 + `","status":"PASS","durationMs":7,"completedAt":"2027-01-02T03:04:05Z",
"observed":[{"kind":"stat","name":"absent","digests":["e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"]}]}`
)

func TestVersion1Opens(t *testing.T) {
	dir := t.TempDir()
	if err := proc.Run(t.Context(), proc.Cmd{Args: []string{"git", "init", "-q"}, Dir: dir}); err != nil {
		t.Fatal(err)
	}
	repo, err := git.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	for path, text := range map[string]string{
		repo.StoreDir("receipts", "full-"+keyV1+".json"):                                                receiptV1,
		repo.StoreDir("outcomes", keyV1, fmt.Sprintf("PASS-%x.json", sha256.Sum256([]byte(outcomeV1)))): outcomeV1,
	} {
		if err := atomicfile.Write(path, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	var key receipts.Digest
	if err := key.UnmarshalText([]byte(keyV1)); err != nil {
		t.Fatal(err)
	}
	store := receipts.Open(repo)
	want := &receipts.Receipt{
		SchemaVersion: receipts.Schema, WBS: "main", RunID: "r1", Tier: receipts.Full, InputDigest: key, Status: receipts.Pass,
		CompletedAt: time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC),
		Checks:      []receipts.CheckRecord{{ID: "lint", Cmd: "lint .", Status: receipts.Pass, DurationMS: 7, LogPath: "l.log", Key: key, Reused: true}},
	}
	if diff := cmp.Diff(want, store.Receipt(receipts.Full, key)); diff != "" {
		t.Error(diff)
	}
	tree, err := receipts.Scan(t.Context(), repo)
	if err != nil {
		t.Fatal(err)
	}
	if got := store.Decide(receipts.Subject{Tree: tree, Digest: key}); got.Reason != receipts.ReasonOK {
		t.Errorf("the reason is %s, want ok", got.Reason)
	}
}

func TestManualListsTheVariablesThatAreNotKeyed(t *testing.T) {
	manual, err := os.ReadFile("../docs/receipts.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, list := range []string{receipts.Withheld, receipts.Locations} {
		if !strings.Contains(strings.Join(strings.Fields(string(manual)), " "), strings.Join(strings.Fields(list), " ")) {
			t.Errorf("docs/receipts.md lacks this list:%s", list)
		}
	}
}
