package ledger

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/sluice/sluice/internal/atomicfile"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
)

// A reader holds the lock for a moment to learn whether it is free, so a
// sprint that finds it taken asks again for this long.
const lockPatience = 500 * time.Millisecond

// Lock is the right to run a sprint in a repository. The system releases it
// when its process dies.
type Lock struct {
	repo *git.Repo
	file *flock.Flock
	run  Run
}

// owner says who took the lock last.
type owner struct {
	Version int `json:"version"`
	Run     Run `json:"run"`
}

// Acquire takes the repository's lock, or says who has it.
func Acquire(ctx context.Context, repo *git.Repo) (*Lock, error) {
	if err := os.MkdirAll(repo.StoreDir(), 0o777); err != nil {
		return nil, err
	}
	l := &Lock{repo: repo, file: lockFile(repo)}
	patience, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	_, err := l.file.TryLockContext(patience, 5*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return nil, fault.Usage("a sprint is already running in this repository (process %d)", holder(repo).PID).
			WithFix("Wait for it to end, or interrupt it; build:status shows how far it is.")
	}
	if err != nil {
		return nil, fmt.Errorf("taking the sprint lock: %w", err)
	}
	l.run = Run{ID: rand.Text(), PID: os.Getpid(), Started: time.Now().UTC(), State: Live}
	data, err := json.Marshal(owner{Version: Version, Run: l.run})
	if err == nil {
		err = atomicfile.Write(repo.StoreDir("sprint.owner"), data)
	}
	if err != nil {
		l.Release()
		return nil, err
	}
	return l, nil
}

// Release gives the lock up.
func (l *Lock) Release() { _ = l.file.Close() }

// Open returns a plan's record for writing, and writes nothing yet. One that is
// unreadable is set aside, under the same name with ".unreadable" added.
func (l *Lock) Open(plan string) (*Book, error) {
	path := Path(l.repo, plan)
	record, err := Read(l.repo, plan)
	if errors.Is(err, ErrUnreadable) {
		record, err = &Record{Version: Version, Plan: plan}, os.Rename(path, path+".unreadable")
	}
	if err != nil {
		return nil, err
	}
	return &Book{path: path, record: record}, nil
}

// Run returns the run that holds the lock, for [Record.Run].
func (l *Lock) Run() Run {
	run := l.run
	run.Started = time.Now().UTC()
	return run
}

func lockFile(repo *git.Repo) *flock.Flock {
	return flock.New(repo.StoreDir("sprint.lock"), flock.SetPermissions(0o666))
}

// holder returns the run that holds the lock, or the zero Run.
func holder(repo *git.Repo) Run {
	probe := lockFile(repo)
	defer probe.Close()
	if free, err := probe.TryRLock(); free || err != nil {
		return Run{}
	}
	var o owner
	data, _ := os.ReadFile(repo.StoreDir("sprint.owner"))
	_ = json.Unmarshal(data, &o) // the new holder may not have written it yet
	return o.Run
}
