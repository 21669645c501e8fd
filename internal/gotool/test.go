package gotool

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/proc"
)

// TestRun is one go test over some packages, with no cached result.
type TestRun struct {
	Packages []string // import paths
	Args     []string
	Log      io.Writer
	Tracer   *Tracer // nil to record no reads
	// Events, if set, hears of each test. The run is then verbose.
	Events func(Event)
}

// Event is a line of go test -json.
type Event struct {
	Action, Package, Test, Output, FailedBuild string
	Elapsed                                    float64
}

// Test runs the tests and returns the packages that passed. An error that is a
// [proc.ExitError] means that the others failed.
func (m Module) Test(ctx context.Context, run TestRun) (passed []string, err error) {
	flags := []string{"test", "-count=1"}
	if run.Events != nil {
		flags = append(flags, "-json")
	}
	if run.Tracer != nil {
		flags = append(flags, run.Tracer.Flag())
		m.Env = append(slices.Clip(m.Env), run.Tracer.Env())
	}
	err = proc.EachBatch(run.Packages, func(batch []string) error {
		reader := verdictReader{run: run, passed: map[string]bool{}}
		lines := proc.Lines(reader.read)
		cmd := m.Cmd(slices.Concat(flags, batch, run.Args)...)
		if cmd.Stdout = lines; run.Events == nil {
			cmd.Stdout = io.MultiWriter(run.Log, lines)
		}
		cmd.Stderr = cmd.Stdout
		err := proc.Run(ctx, cmd)
		_ = lines.Close()
		for _, importPath := range batch {
			if err == nil || proc.ExitCode(err) > 0 && reader.passed[importPath] {
				passed = append(passed, importPath)
			}
		}
		return err
	})
	return passed, err
}

// verdictReader finds each package's verdict in the output of go test.
type verdictReader struct {
	run    TestRun
	passed map[string]bool
}

func (r *verdictReader) read(line []byte) {
	if r.run.Events == nil {
		r.readText(string(line))
		return
	}
	var event Event
	if json.Unmarshal(line, &event) != nil {
		event = Event{Action: "output", Output: string(line) + "\n"}
	}
	_, _ = io.WriteString(r.run.Log, event.Output)
	if event.Test == "" && (event.Action == "pass" || event.Action == "skip" || event.Action == "fail") {
		r.record(event.Package, event.Action != "fail")
	}
	r.run.Events(event)
}

func (r *verdictReader) readText(line string) {
	verdict, rest, _ := strings.Cut(line, "\t")
	importPath, _, _ := strings.Cut(strings.Replace(rest, " ", "\t", 1), "\t")
	switch {
	case verdict == "ok  ", verdict == "?   ":
		r.record(importPath, true)
	case strings.HasSuffix(verdict, "FAIL"): // a test's last line may lack its newline
		r.record(importPath, false)
	}
}

// record lets a failure stand, since a test can print what looks like a pass.
func (r *verdictReader) record(importPath string, passed bool) {
	if earlier, seen := r.passed[importPath]; !seen || earlier {
		r.passed[importPath] = passed
	}
}
