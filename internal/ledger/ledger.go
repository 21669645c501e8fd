// Package ledger remembers what git cannot about a sprint: attempts, errors,
// money, and whether a run is under way.
//
// There is one record for each plan. It lies under the git common directory,
// where no cleaning of a work tree reaches, and is replaced whole at each
// change, so that it can be read at any moment and survives a kill at any.
package ledger

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/sluice/sluice/internal/atomicfile"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
)

// Version is that of the stored format.
const Version = 1

// ErrUnreadable is in the error for a record that is damaged, or of another version.
var ErrUnreadable = errors.New("unreadable sprint record")

// Key returns a short name for a plan's identity that is safe in paths and refs.
func Key(plan string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(plan))) }

// Path returns the file that holds a plan's record.
func Path(repo *git.Repo, plan string) string { return repo.StoreDir("sprints", Key(plan)+".json") }

// Read returns a plan's record, which is empty if no sprint has worked on it.
func Read(repo *git.Repo, plan string) (*Record, error) {
	record, err := read(repo, Path(repo, plan))
	if errors.Is(err, fs.ErrNotExist) {
		return &Record{Version: Version, Plan: plan}, nil
	}
	return record, err
}

// All returns every readable record, that of the latest run first.
func All(repo *git.Repo) []*Record {
	entries, _ := os.ReadDir(repo.StoreDir("sprints"))
	var records []*Record
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		if record, err := read(repo, repo.StoreDir("sprints", entry.Name())); err == nil {
			records = append(records, record)
		}
	}
	slices.SortFunc(records, func(a, b *Record) int { return b.Run.Started.Compare(a.Run.Started) })
	return records
}

func read(repo *git.Repo, path string) (*Record, error) {
	record, err := decode(path)
	if err != nil || record.Run.State != Live || holder(repo).ID == record.Run.ID {
		return record, err
	}
	// The run may have finished since the first reading.
	if record, err = decode(path); err == nil && record.Run.State == Live && holder(repo).ID != record.Run.ID {
		record.Run.State = Interrupted
	}
	return record, err
}

func decode(path string) (*Record, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var record Record
	switch err = json.Unmarshal(data, &record); {
	case err != nil:
	case record.Version != Version:
		err = fmt.Errorf("it has version %d, not %d", record.Version, Version)
	case slices.ContainsFunc(record.Stories, malformed):
		err = errors.New("one of its stories is malformed")
	default:
		return &record, nil
	}
	return nil, fault.Broke("%w %s: %w", ErrUnreadable, path, err).
		WithFix("The next sprint sets it aside and counts attempts and cost anew; git still knows the done stories.")
}

func malformed(s *Story) bool { return s == nil || s.Since < 0 || slices.Contains(s.Attempts, nil) }

// Book is a record that is open for writing. It is safe for concurrent use.
type Book struct {
	path   string
	mu     sync.Mutex
	record *Record
}

// View calls look with the record, which must not be changed.
func (b *Book) View(look func(*Record)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	look(b.record)
}

// Update applies change to the record and stores the result.
func (b *Book) Update(change func(*Record)) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(b.record)
	data, err := json.Marshal(b.record)
	if err == nil {
		err = atomicfile.Write(b.path, data)
	}
	if err != nil {
		return fmt.Errorf("keeping the sprint's record: %w", err)
	}
	return nil
}

// Draft applies change to the record, and leaves it to the next [Book.Update],
// if there is one, to store it.
func (b *Book) Draft(change func(*Record)) { b.View(change) }
