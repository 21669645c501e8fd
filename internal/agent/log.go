package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

// maxLog keeps an agent that prints in a loop from filling the disk.
const maxLog = 64 << 20

// A logFile takes both of an agent's streams. Once it is open it never fails,
// since a lost line of the log is no reason to end work that is being paid for.
type logFile struct {
	mu   sync.Mutex
	file *os.File // nil for no log
	room int
}

func openLog(path string) (*logFile, error) {
	if path == "" {
		return &logFile{}, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, fmt.Errorf("opening the agent's log: %w", err)
	}
	// Private, because it repeats whatever the agent read.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("opening the agent's log: %w", err)
	}
	return &logFile{file: file, room: maxLog}, nil
}

func (l *logFile) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.room > 0 {
		n := min(len(p), l.room)
		_, _ = l.file.Write(p[:n])
		if l.room -= n; l.room == 0 {
			_, _ = fmt.Fprintf(l.file, "\nsluice: output past %d MiB is left out\n", maxLog>>20)
		}
	}
	return len(p), nil
}

// note adds a line of Sluice's own.
func (l *logFile) note(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file != nil {
		_, _ = fmt.Fprintf(l.file, "sluice: %s\n", text)
	}
}

func (l *logFile) close() {
	if l.file != nil {
		_ = l.file.Close()
	}
}
