package gotool

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

//go:embed tracer/trace.go.txt
var tracerSource string

// Tracer records what test binaries read, from before their first init, which
// the log that go test keeps for its cache does not. It is linked in through
// an overlay, so no file of the user's or of Go's is changed.
type Tracer struct {
	dir string
	// Overlay maps the files that the tracer adds to those that stand in for them.
	Overlay map[string]string
}

// NewTracer prepares a tracer for go test with args. It returns nil where none
// can be linked in; the tests must then be taken to read everything.
func NewTracer(settings Settings, args []string) *Tracer {
	source := filepath.Join(settings["GOROOT"], "src")
	// Go takes one overlay, and none for a toolchain that it downloaded.
	if runtime.GOOS == "windows" || settings["GOOS"] != runtime.GOOS ||
		strings.HasPrefix(source, settings["GOMODCACHE"]+string(filepath.Separator)) ||
		HasFlag(slices.Concat(args, strings.Fields(settings["GOFLAGS"])), "overlay", "exec", "compiler", "fuzz") {
		return nil
	}
	dir, err := os.MkdirTemp("", "sluice-trace-")
	if err != nil {
		return nil
	}
	t := &Tracer{dir: dir, Overlay: map[string]string{
		filepath.Join(source, "aaasluice", "trace.go"): filepath.Join(dir, "trace.go"),
		// Only a test's main package imports testdeps, so nothing else is rebuilt.
		filepath.Join(source, "testing", "internal", "testdeps", "sluice.go"): filepath.Join(dir, "link.go"),
	}}
	overlay, _ := json.Marshal(struct{ Replace map[string]string }{t.Overlay})
	if errors.Join(
		os.Mkdir(t.logs(), 0o700),
		os.WriteFile(filepath.Join(dir, "trace.go"), []byte(tracerSource), 0o600),
		os.WriteFile(filepath.Join(dir, "link.go"), []byte("package testdeps\n\nimport _ \"aaasluice\"\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o600),
	) != nil {
		t.Close()
		return nil
	}
	return t
}

func (t *Tracer) logs() string { return filepath.Join(t.dir, "logs") }

// Flag is the build flag that links the tracer in.
func (t *Tracer) Flag() string { return "-overlay=" + filepath.Join(t.dir, "overlay.json") }

// Env is the environment entry that turns it on.
func (t *Tracer) Env() string { return "SLUICE_TRACE=" + t.logs() }

// Close removes the tracer's files. A nil tracer has none.
func (t *Tracer) Close() {
	if t != nil {
		_ = os.RemoveAll(t.dir)
	}
}

// Op is what a test did with a path.
type Op byte

// The operations, as the tracer writes them.
const (
	OpRead     Op = 'R' // read a file, or listed a folder
	OpOpen     Op = 'O' // opened it to read or to write, or renamed a file to it
	OpWrite    Op = 'W' // replaced its content
	OpMkdirAll Op = 'M' // made sure of a folder, and of those above it
	OpStat     Op = 'S'
	OpLookPath Op = 'L' // tried it as a program
	OpExec     Op = 'X'
)

// Access is one use of an absolute path.
type Access struct {
	Op   Op
	Path string
}

// Traces returns the accesses of each test binary, in order, by the folder
// that it started in. Nothing is known of a package whose folder is absent.
func (t *Tracer) Traces() map[string][]Access {
	traces := map[string][]Access{}
	if t == nil {
		return traces
	}
	logs, _ := os.ReadDir(t.logs())
	for _, entry := range logs {
		log, _ := os.ReadFile(filepath.Join(t.logs(), entry.Name()))
		var accesses []Access
		for record := range bytes.SplitSeq(log, []byte{0}) {
			if len(record) > 1 {
				accesses = append(accesses, Access{Op(record[0]), cleanPath(string(record[1:]))})
			}
		}
		if len(accesses) > 0 {
			start := accesses[0].Path
			traces[start] = append(traces[start], accesses[1:]...)
		}
	}
	return traces
}

// cleanPath is [filepath.Clean], except that link/.. is what it is on disk.
func cleanPath(file string) string {
	if i := strings.LastIndex(file, "/../"); i >= 0 {
		if dir, err := filepath.EvalSymlinks(file[:i+3]); err == nil {
			return filepath.Join(dir, file[i+4:])
		}
	}
	return filepath.Clean(file)
}
