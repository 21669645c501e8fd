package receipts

import (
	"encoding/json"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"github.com/sluice/sluice/internal/atomicfile"
)

// Two empty files say something by being there.
const (
	failedMark = "failed" // in a key's folder: it has failed here, and not passed since
	pulledMark = "pulled" // in the store: some pass has come from elsewhere
)

func (s *Store) failedPath(key Digest) string { return filepath.Join(s.keyDir(key), failedMark) }

// HasFailed reports whether the last run at key on this machine failed.
func (s *Store) HasFailed(key Digest) bool { return stat(s.failedPath(key)).kind != kindAbsent }

// HasPulled reports whether the store has ever taken a pass from elsewhere.
func (s *Store) HasPulled() bool { return stat(s.repo.StoreDir(pulledMark)).kind != kindAbsent }

// travellers yields the passes that have an [Origin].
func (s *Store) travellers() iter.Seq[storedOutcome] {
	return func(yield func(storedOutcome) bool) {
		entries, _ := os.ReadDir(s.repo.StoreDir(outcomesDir))
		for _, entry := range entries {
			var key Digest
			if key.UnmarshalText([]byte(entry.Name())) != nil {
				continue
			}
			for _, stored := range s.outcomes(key) {
				if stored.Status == Pass && stored.Origin != nil && !yield(stored) {
					return
				}
			}
		}
	}
}

// OwnPasses returns the passes that this machine can vouch for.
func (s *Store) OwnPasses() []Outcome {
	var own []Outcome
	for stored := range s.travellers() {
		if stored.Origin.IsOwn() && !s.HasFailed(stored.Key) {
			own = append(own, stored.Outcome)
		}
	}
	return own
}

// Mirror makes passes the only ones in the store that come from remote, less
// those at a key that has failed here. It returns how many came, and how many
// went with none to take their place.
func (s *Store) Mirror(remote string, passes []Outcome) (added, removed int, err error) {
	missing, keys := map[string]Outcome{}, map[Digest]bool{}
	for _, pass := range passes {
		pass.SchemaVersion, pass.Status = outcomeSchema, Pass
		data, err := json.Marshal(pass)
		if err != nil {
			return 0, 0, err
		}
		missing[filepath.Join(s.keyDir(pass.Key), outcomeName(Pass, data))], keys[pass.Key] = pass, true
	}
	var gone, derived []string
	for stored := range s.travellers() {
		switch _, stays := missing[stored.path]; {
		case stays:
			delete(missing, stored.path)
		case stored.Origin.Derived:
			derived = append(derived, stored.path)
		case stored.Origin.Remote == remote:
			if gone = append(gone, stored.path); !keys[stored.Key] {
				removed++
			}
		}
	}
	if len(gone) > 0 {
		gone = append(derived, gone...) // first, in case this is cut short
	}
	for _, path := range gone {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return 0, 0, err
		}
	}
	if added, err = s.adopt(missing); added > 0 {
		s.Bound()
	}
	return added, removed, err
}

func (s *Store) adopt(passes map[string]Outcome) (added int, err error) {
	if len(passes) > 0 {
		if err := atomicfile.Write(s.repo.StoreDir(pulledMark), nil); err != nil {
			return 0, err
		}
	}
	for path, pass := range passes {
		if s.HasFailed(pass.Key) {
			continue
		}
		if err := s.write(pass); err != nil {
			return added, err
		}
		if added++; s.HasFailed(pass.Key) { // a check failed just now
			_ = os.Remove(path)
		}
	}
	return added, nil
}
