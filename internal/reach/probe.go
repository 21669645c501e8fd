package reach

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/gotool"
)

// processVar names the folder in which one test process leaves its traces.
const processVar = "SLUICE_REACH"

// leftOut is the panic of a function that was not compiled.
const leftOut = "sluice: this function was left out of the build"

// probeTable ends the first file of a group. Until init has run, probes write to
// an array; from then on to a mapped file, which outlives a crash or an os.Exit
// and is shared with a test that starts its own binary again.
const probeTable = `
var _sluiceEarly%[1]s [%[2]d]uint8
var _sluice%[1]s = _sluiceEarly%[1]s[:]

func init() {
	dir, ok := _sluiceSys.Getenv("` + processVar + `")
	if !ok {
		return
	}
	fd, err := _sluiceSys.Open(dir+"/%[1]s", _sluiceSys.O_RDWR|_sluiceSys.O_CREAT|_sluiceSys.O_CLOEXEC, 0600)
	if err != nil {
		return
	}
	defer _sluiceSys.Close(fd)
	if _sluiceSys.Ftruncate(fd, %[2]d) != nil {
		return
	}
	hits, err := _sluiceSys.Mmap(fd, 0, %[2]d, _sluiceSys.PROT_READ|_sluiceSys.PROT_WRITE, _sluiceSys.MAP_SHARED)
	if err != nil {
		return
	}
	_sluice%[1]s = hits
	for i := range hits {
		hits[i] |= _sluiceEarly%[1]s[i]
	}
	hits[%[2]d-1] = 1
}
`

// probed returns the text of each file of the group, with a probe in each
// function, and with the body of those that omit names made dead code, which
// is type-checked and vetted but not compiled. Every line keeps its number.
func (g *group) probed(omit func(*function) bool) map[string][]byte {
	texts := map[string][]byte{}
	probe, probes := 0, len(g.functions())
	for i, file := range g.files() {
		var out bytes.Buffer
		copied := 0
		copyTo := func(offset int) { out.Write(file.text[copied:offset]); copied = offset }
		if i == 0 {
			copyTo(file.after)
			out.WriteString(`; import _sluiceSys "syscall"`)
		}
		for _, f := range file.functions {
			copyTo(f.body)
			if omit(f) {
				fmt.Fprintf(&out, "if true { panic(%q) };", leftOut)
			} else {
				fmt.Fprintf(&out, "if _sluice%[1]s[%[2]d] == 0 { _sluice%[1]s[%[2]d] = 1 };", g.id, probe)
			}
			probe++
		}
		copyTo(len(file.text))
		if i == 0 {
			fmt.Fprintf(&out, probeTable, g.id, probes+1) // the last says that the mapping worked
		}
		texts[file.path] = out.Bytes()
	}
	return texts
}

// Budgets for probing packages that the edit does not make Go compile anyway.
const (
	freeBytes = 64 << 10 // of new ones, beside a third of what is compiled anyway
	keptBytes = 4 << 20  // of those probed before, which must be parsed again
)

// chooseProbed returns the packages to probe: those that are built anew in any
// case, those whose probed copies are in Go's cache, and the rest if that is cheap.
func (s *Selection) chooseProbed() map[*gotool.Package]bool {
	rebuilt, kept, rest := map[*gotool.Package]bool{}, map[*gotool.Package]bool{}, map[*gotool.Package]bool{}
	stale := s.staleBuilds()
	var testBytes int64
	for _, u := range s.suites {
		if u.plain {
			continue
		}
		testBytes += u.under.tests.size() + u.under.xtests.size()
		known := map[string]bool{}
		for _, f := range u.record.Facts {
			known[f.Package] = known[f.Package] || f.Kind == kindSymbol
		}
		for _, p := range s.editable(u.under.Package) {
			switch {
			case s.source(p).isOpaque():
			case p == u.under.Package || stale(p):
				rebuilt[p] = true
			case known[p.ImportPath]:
				kept[p] = true
			default:
				rest[p] = true
			}
		}
	}
	size := func(set map[*gotool.Package]bool) (bytes int64) {
		for p := range set {
			bytes += s.source(p).product.size()
		}
		return bytes
	}
	maps.DeleteFunc(rest, func(p *gotool.Package, _ bool) bool { return rebuilt[p] || kept[p] })
	chosen := maps.Clone(rebuilt)
	if size(kept) <= keptBytes {
		maps.Copy(chosen, kept)
		if size(rest) <= freeBytes+(size(rebuilt)+testBytes)/3 {
			maps.Copy(chosen, rest)
		}
	}
	maps.DeleteFunc(chosen, func(p *gotool.Package, _ bool) bool { return s.source(p).imported() == nil })
	return chosen
}

// staleBuilds returns a test for whether a package, or one below it, was edited.
func (e *Edit) staleBuilds() func(*gotool.Package) bool {
	known := map[*gotool.Package]bool{}
	var stale func(*gotool.Package) bool
	stale = func(p *gotool.Package) bool {
		if p == nil || p.Standard || p.Pinned() != "" {
			return false
		}
		if _, seen := known[p]; !seen {
			known[p] = false // imports may form a cycle
			known[p] = e.isEdited(p) || slices.ContainsFunc(p.Imports, func(path string) bool { return stale(e.graph.Packages[path]) })
		}
		return known[p]
	}
	return stale
}

// omittedTests returns a test for the functions of s that only go test calls,
// and that are not among needed.
func (s *source) omittedTests(needed []string) func(*function) bool {
	called := map[string]bool{}
	for _, test := range needed {
		called[test] = true
	}
	for _, file := range slices.Concat(s.tests.files(), s.xtests.files()) {
		note := func(refs []ref) {
			for _, r := range refs {
				called[r.name] = true
			}
		}
		for _, f := range file.functions {
			note(f.refs)
		}
		for _, part := range file.parts {
			note(part.refs)
		}
	}
	return func(f *function) bool {
		isEntry := f.isTest || hasKind(f.name, "Benchmark") || hasKind(f.name, "Example")
		return isEntry && !called[f.name] && !strings.Contains(f.name, ".")
	}
}
