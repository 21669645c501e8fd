package reach

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/proc"
)

// keepBinary takes the place of running a test binary. One go test thus builds
// them all with nothing compiled twice, hands over each as soon as it is
// linked, and tells what arguments it would have given it.
const keepBinary = `/bin/sh -c 'to="$SLUICE_KEEP/$$"; mkdir "$to" && mv "$0" "$to" && printf "%s\0" "$PWD" "$0" "$@" >"$to.part" && mv "$to.part" "$to.args"'`

// workshop is a scratch folder in which probed test binaries are built.
type workshop struct {
	dir    string
	tracer *gotool.Tracer // nil where none can be linked in
	probed map[*gotool.Package]bool
	flags  []string // that make the go command use the probed copies

	started  time.Time
	binaries map[*suite]chan *program // each gets one value; nil for a failed build
	stop     context.CancelFunc
	// compiled has, by import path, a latch that opens once a suite is ready to
	// link or never will be. That of anySuite opens with the first.
	compiled map[string]latch
}

const anySuite = ""

// latch is a channel that can be closed any number of times.
type latch struct {
	opened chan struct{}
	open   func()
}

func newLatch() latch {
	opened := make(chan struct{})
	return latch{opened, sync.OnceFunc(func() { close(opened) })}
}

func (w *workshop) markCompiled(importPath string) {
	if l, ok := w.compiled[importPath]; ok {
		l.open()
		w.compiled[anySuite].open()
	}
}

// awaitCompiled returns once another go command would find the build's part of
// packages in the cache. Any sooner, it would compile them too.
func (w *workshop) awaitCompiled(ctx context.Context, packages []*gotool.Package) {
	for _, importPath := range append(gotool.ImportPaths(packages), anySuite) {
		if l, ok := w.compiled[importPath]; ok {
			select {
			case <-l.opened:
			case <-ctx.Done():
			}
		}
	}
}

// program is a test binary, and the arguments that go test would give it.
type program struct {
	path string
	args []string
}

// openWorkshop starts the build. It returns nil where the scratch folder cannot
// be written.
func (s *Selection) openWorkshop() *workshop {
	dir, err := os.MkdirTemp("", "sluice-reach-")
	if err != nil {
		return nil
	}
	w := &workshop{
		dir: dir, tracer: gotool.NewTracer(s.settings, s.args), probed: s.chooseProbed(),
		binaries: map[*suite]chan *program{}, compiled: map[string]latch{anySuite: newLatch()}, started: time.Now(),
	}
	var ctx context.Context
	ctx, w.stop = context.WithCancel(context.Background())
	var building sync.WaitGroup
	s.close = func() {
		w.stop()
		building.Wait()
		w.tracer.Close()
		_ = os.RemoveAll(dir)
	}
	texts := map[string][]byte{}
	needed := map[*gotool.Package][]string{}
	var suites []*suite
	for _, u := range s.suites {
		if !u.plain {
			suites, needed[u.under.Package] = append(suites, u), u.needed()
			w.binaries[u], w.compiled[u.under.ImportPath] = make(chan *program, 1), newLatch()
		}
	}
	for p := range w.probed {
		src := s.source(p)
		maps.Copy(texts, src.product.probed(func(*function) bool { return false }))
		if tests, ok := needed[p]; ok {
			maps.Copy(texts, src.probedTests(tests))
		}
	}
	var extra map[string]string
	if w.tracer != nil {
		extra = w.tracer.Overlay
	}
	w.flags, err = writeOverlay(filepath.Join(dir, "src"), texts, extra)
	if errors.Join(err, w.writeShim(s.settings["GOROOT"]), os.Mkdir(w.keepDir(), 0o700)) != nil {
		return nil
	}
	w.flags = append(w.flags, s.compilerFlags(w.probed, suites)...)
	building.Go(func() {
		w.build(ctx, s, suites)
	})
	return w
}

// compilerFlags spare the compiler debug information and inlining, which in a
// table of test cases can triple the build. Inlining saves allocations, so it
// stays for the code of a suite that counts them.
func (e *Edit) compilerFlags(probed map[*gotool.Package]bool, suites []*suite) (flags []string) {
	measured := map[*gotool.Package]bool{}
	for _, u := range suites {
		if slices.ContainsFunc(slices.Concat(u.under.tests.functions(), u.under.xtests.functions()), func(f *function) bool { return f.seesCost }) {
			for _, p := range u.editable(u.under.Package) {
				measured[p] = true
			}
		}
	}
	for p := range probed {
		// Go would compile an import path into a pattern anew for each package that it loads.
		dir, err := filepath.Rel(e.graph.Module.Abs(), p.Dir)
		if err != nil || strings.Contains(dir, "=") {
			continue
		}
		flag := "-gcflags=./" + dir + "=-dwarf=false"
		if !measured[p] {
			flag += " -l"
		}
		flags = append(flags, flag)
	}
	return flags
}

func (s *source) probedTests(needed []string) map[string][]byte {
	omit := s.omittedTests(needed)
	texts := s.tests.probed(omit)
	maps.Copy(texts, s.xtests.probed(omit))
	return texts
}

// writeOverlay writes texts under dir, and returns the flag by which they stand
// in for the files at their paths. Each keeps its name, which vet looks at.
func writeOverlay(dir string, texts map[string][]byte, extra map[string]string) ([]string, error) {
	replace := map[string]string{}
	maps.Copy(replace, extra)
	folders := map[string]string{}
	errs := []error{os.Mkdir(dir, 0o700)}
	for file, text := range texts {
		from := filepath.Dir(file)
		if folders[from] == "" {
			folders[from] = filepath.Join(dir, strconv.Itoa(len(folders)))
			errs = append(errs, os.Mkdir(folders[from], 0o700))
		}
		replace[file] = filepath.Join(folders[from], filepath.Base(file))
		errs = append(errs, os.WriteFile(replace[file], text, 0o600))
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{replace})
	file := filepath.Join(dir, "overlay.json")
	return []string{"-overlay=" + file}, errors.Join(append(errs, err, os.WriteFile(file, overlay, 0o600))...)
}

func (w *workshop) keepDir() string { return filepath.Join(w.dir, "keep") }

// hurried returns m with an environment in which the compiler, the linker and
// vet spend less time collecting garbage. No test may run in it.
func hurried(m gotool.Module) gotool.Module {
	m.Env = append([]string{"GOGC=400"}, m.Env...)
	return m
}

func (w *workshop) build(ctx context.Context, s *Selection, suites []*suite) {
	waiting := map[string]*suite{}
	var paths []string
	for _, u := range suites {
		waiting[u.under.Dir], paths = u, append(paths, u.under.ImportPath)
	}
	deliver := func(dir string, b *program) {
		if u := waiting[dir]; u != nil {
			delete(waiting, dir)
			w.binaries[u] <- b
			w.markCompiled(u.under.ImportPath)
		}
	}
	lines := proc.Lines(func(line []byte) {
		w.collect(deliver)
		if words := strings.Fields(string(line)); len(words) > 1 && words[0] == "FAIL" && s.graph.Packages[words[1]] != nil {
			deliver(s.graph.Packages[words[1]].Dir, nil)
		}
	})
	// With -x, go lists what it is about to link, the test's main package first.
	commands := proc.Lines(func(line []byte) {
		if listed, ok := bytes.CutPrefix(line, []byte("packagefile ")); ok {
			if importPath, _, isMain := bytes.Cut(listed, []byte(".test=")); isMain {
				w.markCompiled(string(importPath))
			}
		}
	})
	m := hurried(s.graph.Module)
	m.Env = append(m.Env, "SLUICE_KEEP="+w.keepDir(), "GOTMPDIR="+w.dir) // a build that is stopped does not clean up
	for _, batch := range proc.Batches(paths, proc.BatchBytes) {
		cmd := m.Cmd(slices.Concat([]string{"test", "-x", "-count=1", "-exec=" + keepBinary}, w.flags, batch, s.args, []string{"-vet=off"})...)
		cmd.Stdout, cmd.Stderr = lines, commands
		_ = proc.Run(ctx, cmd) // the plain go test will say what is wrong
	}
	for dir := range waiting {
		deliver(dir, nil)
	}
}

// collect hands over the binaries that have arrived, by their package's folder.
func (w *workshop) collect(deliver func(dir string, b *program)) {
	entries, _ := os.ReadDir(w.keepDir())
	for _, entry := range entries {
		list := filepath.Join(w.keepDir(), entry.Name())
		kept, ok := strings.CutSuffix(list, ".args")
		if !ok {
			continue
		}
		text, _ := os.ReadFile(list)
		_ = os.Remove(list)
		if words := strings.Split(string(text), "\x00"); len(words) > 2 {
			deliver(words[0], &program{path: filepath.Join(kept, filepath.Base(words[1])), args: words[2 : len(words)-1]})
		}
	}
}
