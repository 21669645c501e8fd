package reach

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/gotool"
)

// observation turns what one process left behind into what its tests rest on.
type observation struct {
	*suite
	workshop *workshop
	pass     *pass
	subjects map[subject]bool
	bodies   []subject
	folders  map[string]bool // those of the work tree in which it may have made or renamed a file
	// volatile are files that changed during the run, so that what it read of
	// them is not known.
	volatile            []subject
	seesLines, seesSelf bool
}

// observe returns the pass of a process that ran tests, and its facts.
func (u *suite) observe(w *workshop, p *process) (*pass, []fact) {
	o := &observation{
		suite: u, workshop: w, pass: &pass{Tests: p.tests, Span: p.span, Probed: true, Contained: true},
		subjects: map[subject]bool{{Kind: kindImports}: true, {Kind: kindBlind}: true},
		folders:  map[string]bool{u.under.Dir: true, filepath.Join(u.under.Dir, "testdata"): true},
	}
	for _, q := range u.editable(u.under.Package) {
		o.addPackage(q, p.dir)
	}
	accesses, complete := p.accesses()
	if !complete {
		o.subjects[subject{Kind: kindData}] = true
	}
	o.addPrograms(o.addAccesses(accesses), u.goCallsIn(p.dir))
	if o.seesLines {
		for _, body := range o.bodies {
			o.subjects[subject{kindLines, body.Package, body.Name}] = true
		}
	}
	for folder := range o.folders {
		if info, err := os.Stat(folder); err == nil && within(u.graph.Module.Root, folder) && info.ModTime().After(p.started.Add(-clockTick)) {
			o.pass.Contained = false
		}
	}
	facts := u.factsOf(o.subjects)
	for _, s := range o.volatile {
		facts, o.pass.Contained = append(facts, fact{s, "unknown"}), false
	}
	return o.pass, facts
}

// factsOf returns the state of subjects, the most telling first.
func (v *view) factsOf(subjects map[subject]bool) []fact {
	var facts []fact
	for _, s := range slices.SortedFunc(maps.Keys(subjects), func(a, b subject) int {
		return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	}) {
		facts = append(facts, fact{s, v.now(s)})
	}
	return facts
}

func (o *observation) addPackage(p *gotool.Package, traces string) {
	src, isUnderTest := o.source(p), p == o.under.Package
	if o.workshop.probed[p] {
		o.addHits(src.product, p.ImportPath, traces)
		if isUnderTest {
			o.addHits(src.tests, p.ImportPath, traces)
			o.addHits(src.xtests, o.externalPath(), traces)
		}
		return
	}
	o.addWhole(p)
	// Nothing tells which names of other packages its code used.
	imports := p.Imports
	if isUnderTest {
		imports = slices.Concat(imports, p.TestImports, p.XTestImports)
	}
	for _, importPath := range imports {
		if o.workshop.probed[o.graph.Packages[importPath]] {
			for name := range o.scope(importPath).symbols {
				o.addSymbol(importPath, name)
			}
		}
	}
}

func (o *observation) addHits(g *group, importPath, traces string) {
	if len(g.paths) == 0 {
		return
	}
	o.addSymbol(importPath, startup)
	functions := g.functions()
	hits, _ := os.ReadFile(filepath.Join(traces, g.id))
	isLost := len(hits) != len(functions)+1 || hits[len(functions)] == 0
	for i, f := range functions {
		if isLost || hits[i] != 0 {
			body := subject{kindBody, importPath, f.name}
			o.subjects[body], o.bodies = true, append(o.bodies, body)
			o.addPiece(importPath, &f.piece)
		}
	}
}

func (o *observation) addPiece(importPath string, p *piece) {
	o.seesLines = o.seesLines || p.seesLines
	o.seesSelf = o.seesSelf || p.seesSelf
	o.pass.SeesCost = o.pass.SeesCost || p.seesCost
	for _, r := range p.refs {
		o.addSymbol(cmp.Or(r.importPath, importPath), r.name)
	}
}

// addSymbol adds a name, and all that its declaration names in turn.
func (o *observation) addSymbol(importPath, name string) {
	s := subject{kindSymbol, importPath, name}
	if o.subjects[s] || !o.workshop.probed[o.packageOf(importPath)] {
		return
	}
	if symbol := o.scope(importPath).symbols[name]; symbol != nil {
		o.subjects[s] = true
		o.addPiece(importPath, symbol)
	}
}

func (o *observation) addWhole(p *gotool.Package) {
	for _, s := range o.whole(p, o.workshop.probed[p]) {
		o.subjects[s] = true
	}
}

// whole returns the subjects that cover all of p. They ignore comments where p
// is parsed in any case.
func (v *view) whole(p *gotool.Package, isProbed bool) []subject {
	switch {
	case !isProbed && !v.isEdited(p), v.source(p).isOpaque(), v.scope(p.ImportPath) == nil:
		return []subject{{Kind: kindFiles, Package: p.ImportPath}}
	case p == v.under.Package:
		return []subject{{Kind: kindCode, Package: p.ImportPath}, {Kind: kindCode, Package: v.externalPath()}}
	default:
		return []subject{{Kind: kindCode, Package: p.ImportPath}}
	}
}

// addAccesses adds the files that were used, and returns the programs started.
func (o *observation) addAccesses(accesses []gotool.Access) (programs []string) {
	for _, access := range accesses {
		if access.Op == gotool.OpMkdirAll {
			continue
		}
		if access.Op == gotool.OpExec {
			programs = append(programs, access.Path)
		}
		o.seesSelf = o.seesSelf || within(o.workshop.keepDir(), access.Path)
		if !within(o.graph.Module.Root, access.Path) {
			o.addPath(access.Path) // it may be a link into the tree
			continue
		}
		if access.Op == gotool.OpOpen || access.Op == gotool.OpWrite {
			o.pass.Contained = false
		}
		o.folders[filepath.Dir(access.Path)] = true
		// That a folder is there says nothing of what it holds.
		if info, err := os.Stat(access.Path); access.Op != gotool.OpStat || err != nil || !info.IsDir() {
			o.addPath(access.Path)
		}
	}
	return programs
}

func within(dir, file string) bool {
	return strings.HasPrefix(file+string(filepath.Separator), filepath.Clean(dir)+string(filepath.Separator))
}

// addPath adds a path in the work tree, and what it is a link to.
func (o *observation) addPath(file string) {
	target, _ := filepath.EvalSymlinks(file)
	for _, file := range []string{file, target} {
		if !within(o.graph.Module.Root, file) {
			continue
		}
		s := subject{Kind: kindPath, Name: o.rel(file)}
		if writtenSince(o.taken, file) {
			o.volatile = append(o.volatile, s)
		} else {
			o.subjects[s] = true
		}
	}
}

// addPrograms adds what subprocesses can have read, which no tracer saw.
func (o *observation) addPrograms(programs []string, calls goCalls) {
	if len(programs) == 0 && calls.count == 0 {
		return
	}
	o.subjects[subject{Kind: kindData}] = true
	for _, program := range programs {
		if program == o.workshop.shim() && calls.count > 0 {
			continue
		}
		calls.unknown = calls.unknown || filepath.Base(program) == "go"
		// An installed program runs this code only if it is told where the binary is.
		if !o.seesSelf && filepath.IsAbs(program) && !within(o.graph.Module.Root, program) && !within(os.TempDir(), program) {
			continue
		}
		for _, p := range o.editable(o.under.Package) {
			o.addWhole(p)
		}
	}
	if calls.unknown {
		o.subjects[subject{Kind: kindTree}] = true
	}
	for _, importPath := range calls.built {
		o.addWhole(o.graph.Packages[importPath])
	}
	for file := range calls.files {
		o.addPath(file)
	}
}
