package reach

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/proc"
)

// process is one run of a probed binary on some of its tests.
type process struct {
	job
	dir    string // where it leaves its traces
	from   string // the folder that it started in
	tracer *gotool.Tracer

	started time.Time
	wall    time.Duration
	err     error
	output  proc.Tail
	// unaccompanied is set where no other process of its package ran meanwhile.
	unaccompanied bool

	// What a verbose run tells.
	stopwatches map[string]*stopwatch
	took        map[string]time.Duration
	first, last time.Time // when its first test began, and the verdict came
	running     string
	failed      string
}

// launch runs a job to its end or first failure. A verbose process
// times each test; any other keeps its output.
func (r *runner) launch(ctx context.Context, j job) *process {
	p := &process{
		job: j, output: proc.Tail{Max: outputBytes}, from: r.under.Dir,
		took: map[string]time.Duration{}, stopwatches: map[string]*stopwatch{},
	}
	if p.dir, p.err = os.MkdirTemp(r.workshop.dir, "run-"); p.err != nil {
		return p
	}
	env := r.graph.Module.Env
	path := []string{filepath.Dir(r.workshop.shim()), filepath.Join(r.settings["GOROOT"], "bin"), gotool.Getenv(env, "PATH")}
	cmd := proc.Cmd{
		Args: slices.Concat([]string{r.program.path}, r.program.args, []string{"-test.failfast"}, j.span.flags(j.tests)),
		Dir:  p.from, Stdout: &p.output,
		Env: append(slices.Clip(env), processVar+"="+p.dir, "PATH="+strings.Join(path, string(filepath.ListSeparator))),
	}
	// The race detector would otherwise sleep for a second after each process.
	cmd.Env = append(cmd.Env, "GORACE=atexit_sleep_ms=0 "+gotool.Getenv(env, "GORACE"))
	if r.workshop.tracer == nil {
		cmd.Args = append(cmd.Args, "-test.testlogfile="+p.testLog())
	} else if p.tracer, p.err = r.workshop.tracer.Fork(p.dir); p.err != nil {
		return p
	} else {
		cmd.Env = append(cmd.Env, p.tracer.Env())
	}
	if j.verbose {
		cmd.Args, cmd.Stdout = append(cmd.Args, "-test.v=test2json"), proc.Lines(p.read)
	}
	cmd.Stderr = cmd.Stdout
	p.started = time.Now()
	p.err = proc.Run(ctx, cmd)
	p.wall = time.Since(p.started)
	return p
}

// pattern matches exactly these top-level tests.
func pattern(tests []string) string {
	quoted := make([]string, len(tests))
	for i, test := range tests {
		quoted[i] = regexp.QuoteMeta(test)
	}
	return "^(" + strings.Join(quoted, "|") + ")$"
}

// read follows the lines that package testing marks as its own.
func (p *process) read(line []byte) {
	_, line, marked := bytes.Cut(line, []byte{0x16})
	if !marked {
		return
	}
	if p.first.IsZero() {
		p.first = time.Now()
	}
	if string(line) == "PASS" {
		p.last = time.Now()
	}
	words := strings.Fields(string(line))
	if len(words) < 3 {
		return
	}
	test, subtest, isSubtest := strings.Cut(words[2], "/")
	if words[0] == "---" || slices.Contains([]string{"RUN", "PAUSE", "CONT"}, words[1]) {
		if p.stopwatches[test] == nil {
			p.stopwatches[test] = newStopwatch()
		}
		subtest, _, _ = strings.Cut(subtest, "/")
		p.stopwatches[test].note(time.Now(), subtest, words[1] == "RUN" || words[1] == "CONT")
	}
	switch {
	case words[1] == "RUN" || words[1] == "CONT":
		p.running = test
	case words[1] == "FAIL:" && p.failed == "":
		p.failed = test
	case words[0] == "---" && len(words) > 3 && !isSubtest:
		seconds, _ := strconv.ParseFloat(strings.Trim(words[3], "(s)"), 64)
		p.took[test] = time.Duration(seconds * float64(time.Second))
	}
}

// culprit returns the test that failed or, after a crash, was running.
func (p *process) culprit() string {
	for _, test := range []string{p.failed, p.running} {
		if slices.Contains(p.tests, test) {
			return test
		}
	}
	return p.tests[0]
}

// startup is the time spent outside the tests, or 0 where that is not known.
func (p *process) startup() time.Duration {
	if p.last.IsZero() {
		return 0
	}
	return p.wall - p.last.Sub(p.first)
}

func (p *process) testLog() string { return filepath.Join(p.dir, "testlog") }

// accesses returns the files that the process used, and whether that is all.
func (p *process) accesses() (accesses []gotool.Access, complete bool) {
	if p.tracer != nil {
		accesses, complete = p.tracer.Traces()[p.from]
		if complete {
			return accesses, true
		}
	}
	// Go's own log misses init and TestMain, and takes starting a program for
	// opening it.
	log, err := os.ReadFile(p.testLog())
	if err != nil {
		return []gotool.Access{{Op: gotool.OpExec}}, false
	}
	dir := p.from
	for line := range strings.Lines(string(log)) {
		op, file, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if !filepath.IsAbs(file) {
			file = filepath.Join(dir, file)
		}
		switch info, err := os.Stat(file); {
		case op == "chdir":
			dir = file
		case op == "open" && err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0:
			accesses = append(accesses, gotool.Access{Op: gotool.OpExec, Path: file})
		case op == "open":
			accesses = append(accesses, gotool.Access{Op: gotool.OpOpen, Path: file})
		case op == "stat":
			accesses = append(accesses, gotool.Access{Op: gotool.OpStat, Path: file})
		}
	}
	return accesses, false
}
