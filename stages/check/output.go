package check

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/proc"
)

const (
	maxFindings  = 20
	excerptLines = 8 // from each end
	maxLineShown = 300
)

// output takes all that a check prints. It streams that to the log, and keeps
// only what a failure's report shows.
type output struct {
	job  *job
	path string // "" where no log could be made

	mu    sync.Mutex
	file  *os.File
	lines io.WriteCloser
	size  int64
	dir   string // where the command now running was started
	watch func(line string)
	gist
}

// gist is what is kept of one try.
type gist struct {
	findings   []finding
	moreFound  int
	hanging    int // the indent from which a line continues the last finding; 0 for none
	head, tail []string
	omitted    int
	transient  bool  // a retry_on text came up
	notFound   bool  // so did a shell's complaint of a missing program
	outage     error // and Go's of a failed download

	// The work sets these.
	note     string // for the row, pass or fail
	commands []string
	fix      checklist.Fix
}

func (j *job) newOutput() *output {
	o := &output{job: j, dir: j.Dir}
	o.lines = proc.Lines(o.read)
	path := filepath.Join(j.p.logDir(), fmt.Sprintf("%s-%s.log", j.tier, j.ID))
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		o.file, o.path = file, path
	}
	return o
}

// Write never fails: a full disk may cost the log, but not the verdict.
func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.size += int64(len(p))
	_, _ = o.file.Write(p)
	return o.lines.Write(p)
}

func (o *output) read(raw []byte) {
	o.transient = o.transient || slices.ContainsFunc(o.job.RetryOn, func(text string) bool { return bytes.Contains(raw, []byte(text)) })
	line := strings.TrimRight(proc.Plain(string(raw[:min(len(raw), 4*maxLineShown)])), " \t")
	if o.watch != nil {
		o.watch(line)
	}
	o.notFound = o.notFound || strings.HasSuffix(line, "not found")
	if o.outage == nil {
		o.outage = gotool.FailedDownload(line)
	}
	if len(line) > maxLineShown {
		line = strings.ToValidUTF8(line[:maxLineShown], "") + "…"
	}
	switch {
	case line == "", strings.HasPrefix(line, "ok  \t"), strings.HasPrefix(line, "?   \t"), o.takeFinding(line):
	case len(o.head) < excerptLines:
		o.head = append(o.head, line)
	case len(o.tail) < excerptLines:
		o.tail = append(o.tail, line)
	default:
		o.tail, o.omitted = append(o.tail[1:], line), o.omitted+1
	}
}

// flush takes in a last line that has no newline.
func (o *output) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	_ = o.lines.Close()
}

// enter says from which folder the paths in the next output start.
func (o *output) enter(dir string) {
	o.flush()
	o.dir = dir
}

// reproduce notes a command that failed.
func (o *output) reproduce(dir, script string) {
	if len(script) > 4*maxLineShown {
		script = strings.ToValidUTF8(script[:4*maxLineShown], "") + "…"
	}
	if len(o.commands) < 3 {
		o.commands = append(o.commands, inFolder(dir, strings.TrimSpace(script)))
	}
}

// restart forgets a try that is to be repeated. The log keeps it.
func (o *output) restart() {
	fmt.Fprintln(o, "\nsluice: the output matches retry_on, so the check runs again")
	o.gist = gist{}
}

func (o *output) close() { _ = o.file.Close() }

// describe words a failure: findings, an excerpt, the log, and how to see it again.
func (j *job) describe(headline string, out *output) string {
	var lines []string
	for _, f := range out.findings {
		found := j.place(f)
		j.attempt.findings = append(j.attempt.findings, found)
		lines = append(lines, fmt.Sprintf("%s:%d%s: %s", found.File, found.Line, f.column, found.Message))
	}
	if out.moreFound > 0 {
		lines = append(lines, fmt.Sprintf("and %d more findings", out.moreFound))
	}
	lines = append(lines, out.head...)
	if out.omitted > 0 {
		lines = append(lines, fmt.Sprintf("[%d lines left out]", out.omitted))
	}
	lines = slices.Concat([]string{headline}, lines, out.tail, []string{out.note})
	if out.size == 0 && headline == "" {
		lines = append(lines, "it failed and printed nothing")
	}
	if out.path != "" {
		lines = append(lines, "log: "+j.p.shown(out.path))
	}
	for _, command := range out.commands {
		lines = append(lines, "reproduce: "+command)
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}
