package receipts

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/atomicfile"
	"github.com/sluice/sluice/internal/git"
)

// Store keeps outcomes and receipts for all the work trees of a repository.
// Any number of processes may use it at once, and be killed at any moment.
//
// An outcome is the file outcomes/KEY/STATUS-SUM.json, where SUM is the digest
// of its content. A key has several where they differ in what they observed.
type Store struct{ repo *git.Repo }

// Open returns the store of a repository. It writes nothing.
func Open(repo *git.Repo) *Store { return &Store{repo} }

const (
	outcomesDir = "outcomes"
	receiptsDir = "receipts"
	// maxVariants bounds the outcomes of one key.
	maxVariants = 8
)

func (s *Store) keyDir(key Digest) string { return s.repo.StoreDir(outcomesDir, key.String()) }

type storedOutcome struct {
	Outcome
	path string
}

// outcomes returns those at key that are whole.
func (s *Store) outcomes(key Digest) []storedOutcome {
	dir := s.keyDir(key)
	entries, _ := os.ReadDir(dir)
	var found []storedOutcome
	for _, entry := range entries {
		stored := storedOutcome{path: filepath.Join(dir, entry.Name())}
		data, _ := os.ReadFile(stored.path)
		if json.Unmarshal(data, &stored.Outcome) == nil && stored.SchemaVersion == outcomeSchema &&
			stored.Key == key && entry.Name() == outcomeName(stored.Status, data) {
			found = append(found, stored)
		}
	}
	return found
}

func outcomeName(status Status, data []byte) string {
	return string(status) + "-" + Digest(sha256.Sum256(data)).String() + ".json"
}

// Lookup returns the outcome at key that holds for tree, or nil. Where both a
// pass and a failure do, it is the failure.
func (s *Store) Lookup(key Digest, tree *Tree) *Outcome {
	for _, stored := range s.outcomes(key) { // FAIL sorts before PASS
		if tree.Holds(stored.Observed) {
			markUsed(s.keyDir(key))
			return &stored.Outcome
		}
	}
	return nil
}

// Passed returns the pass at key that holds for tree, or nil.
func (s *Store) Passed(key Digest, tree *Tree) *Outcome {
	if outcome := s.Lookup(key, tree); outcome != nil && outcome.Status == Pass {
		return outcome
	}
	return nil
}

// Put stores an outcome in place of those at its key that hold for tree.
func (s *Store) Put(outcome Outcome, tree *Tree) error {
	earlier := s.outcomes(outcome.Key)
	slices.SortFunc(earlier, func(a, b storedOutcome) int { return b.CompletedAt.Compare(a.CompletedAt) })
	for i, stored := range earlier {
		if i+1 >= maxVariants || tree.Holds(stored.Observed) {
			_ = os.Remove(stored.path)
		}
	}
	if outcome.Status == Pass {
		_ = os.Remove(s.failedPath(outcome.Key))
	}
	return s.write(outcome)
}

func (s *Store) write(outcome Outcome) error {
	outcome.SchemaVersion = outcomeSchema
	data, err := json.Marshal(outcome)
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(s.keyDir(outcome.Key), outcomeName(outcome.Status, data)), data)
}

// Revoke removes every pass at key, which needs no room on the disk, and keeps
// pulled ones out until there is a new pass here.
func (s *Store) Revoke(key Digest) error {
	_ = atomicfile.Write(s.failedPath(key), nil)
	dir := s.keyDir(key)
	entries, _ := os.ReadDir(dir)
	var failures []error
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), string(Pass)) {
			if err := os.Remove(filepath.Join(dir, entry.Name())); !errors.Is(err, fs.ErrNotExist) {
				failures = append(failures, err)
			}
		}
	}
	return errors.Join(failures...)
}

// markUsed keeps what is still asked for from being pruned first.
func markUsed(path string) {
	if now := time.Now(); now.UnixNano()-stat(path).modified > int64(time.Hour) {
		_ = os.Chtimes(path, now, now)
	}
}
