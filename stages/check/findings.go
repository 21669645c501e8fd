package check

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// findingPattern matches file:line and file:line:column, and tsc's file(line,column).
var findingPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(?:vet: )?([^\s:][^:\t]*(?:\.[A-Za-z]\w*|file))(?::(\d+)(:\d+)?|\((\d+),\d+\)):\s*(.*)$`)
})

// finding is a [Finding] as the check printed it.
type finding struct {
	file, column, message string
	line                  int
	dir                   string // where the command ran
	importPath            string // of the Go package that failed next
}

// takeFinding keeps line if it is a finding, and reports whether it is.
func (o *output) takeFinding(line string) bool {
	// A Go test names only its file; the package follows its output.
	if rest, ok := strings.CutPrefix(line, "FAIL\t"); ok {
		for i := range o.findings {
			if o.findings[i].importPath == "" {
				o.findings[i].importPath, _, _ = strings.Cut(rest, "\t")
			}
		}
	}
	o.continueFinding(line)
	if !strings.Contains(line, ":") {
		return false
	}
	match := findingPattern().FindStringSubmatch(line)
	if match == nil {
		return false
	}
	number, _ := strconv.Atoi(match[2] + match[4])
	f := finding{file: match[1], line: number, column: match[3], message: match[5], dir: o.dir}
	switch {
	case slices.Contains(o.findings, f):
	case len(o.findings) < maxFindings:
		o.findings = append(o.findings, f)
		if f.message == "" {
			o.hanging = len(line) - len(strings.TrimSpace(line)) + 1
		}
	default:
		o.moreFound++
	}
	return true
}

// continueFinding gives a finding with no message, as testify prints them, the
// indented lines below it.
func (o *output) continueFinding(line string) {
	if o.hanging == 0 || len(line)-len(strings.TrimSpace(line)) < o.hanging {
		o.hanging = 0
		return
	}
	f := &o.findings[len(o.findings)-1]
	if !strings.HasSuffix(line, f.file+":"+strconv.Itoa(f.line)) && len(f.message)+len(line) < maxLineShown {
		f.message = strings.Join(strings.Fields(f.message+line), " ")
	}
}

// place finds the file that a finding means.
func (j *job) place(f finding) Finding {
	found := Finding{Check: j.ID, File: path.Join(f.dir, f.file), Line: f.line, Message: f.message}
	if path.IsAbs(f.file) {
		if found.File = j.tree.Name(f.file); strings.HasPrefix(found.File, "../") {
			found.File = f.file
		}
		return found
	}
	// Try ever shorter ends of the import path as the folder.
	for rest, more := f.importPath, true; more && !strings.Contains(f.file, "/"); {
		_, rest, more = strings.Cut(rest, "/")
		if file, ok := j.tree.File(path.Join(f.dir, rest, f.file)); ok {
			found.File = file.Path
			return found
		}
	}
	if _, ok := j.tree.File(found.File); !ok {
		found.File = f.file
	}
	return found
}
