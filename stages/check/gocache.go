package check

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/atomicfile"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/trim"
	"github.com/sluice/sluice/receipts"
)

// goCache asks the go command each question once. What goes into keys is also
// kept between runs and work trees, since `go env` takes longer than an answer
// from a receipt.
type goCache struct {
	dir     string
	setups  once[goSetup]
	answers once[gotool.Settings]
	graphs  once[*gotool.Graph]
}

// goSetup is a module's toolchain and settings. It holds no setting in clear but folders.
type goSetup struct {
	Places   map[string]string // GOROOT, GOPATH and GOBIN
	Inputs   []receipts.Input
	Observed []receipts.Observation // the files that they come from
}

const goSetupDir = "go-setup-v1"

func newGoCache(repo *git.Repo) *goCache { return &goCache{dir: repo.StoreDir(goSetupDir)} }

// moduleID tells apart the modules, and the environments that they are asked in.
func moduleID(m gotool.Module, more ...string) string {
	return receipts.Sum(slices.Concat([]string{m.Abs()}, slices.Sorted(slices.Values(m.Env)), more)...).String()
}

func (c *goCache) settings(ctx context.Context, m gotool.Module) (gotool.Settings, error) {
	return c.answers.do(moduleID(m), func() (gotool.Settings, error) { return m.Settings(ctx) })
}

func (c *goCache) graph(ctx context.Context, tree *receipts.Tree, m gotool.Module, flags []string) (*gotool.Graph, error) {
	id := moduleID(m, append([]string{fmt.Sprintf("%p", tree)}, flags...)...)
	return c.graphs.do(id, func() (*gotool.Graph, error) { return m.Load(ctx, flags) })
}

// setupID is the same for a module in each work tree that has the same go.mod.
// A folder with none gets its settings from those above it, so its place counts.
func setupID(tree *receipts.Tree, m gotool.Module) string {
	place, work := m.Abs(), m.WorkFile()
	if manifest, ok := tree.File(path.Join(m.Dir, "go.mod")); ok {
		place, work = manifest.Path+" "+manifest.Digest.String(), localName(tree, work)
	}
	return receipts.Sum(append([]string{place, work}, slices.Sorted(slices.Values(m.Env))...)...).String()
}

// localName names a file of the tree from its root, and leaves any other as it is.
func localName(tree *receipts.Tree, abs string) string {
	if name := tree.Name(abs); filepath.IsLocal(name) {
		return name
	}
	return abs
}

func (c *goCache) setup(ctx context.Context, tree *receipts.Tree, m gotool.Module) (goSetup, error) {
	id := setupID(tree, m)
	return c.setups.do(id, func() (setup goSetup, err error) {
		file := filepath.Join(c.dir, id)
		if data, _ := os.ReadFile(file); json.Unmarshal(data, &setup) == nil && len(setup.Observed) > 0 && tree.Holds(setup.Observed) {
			return setup, nil
		}
		program, err := exec.LookPath("go")
		if err != nil {
			return goSetup{}, fault.Broke("go is not on PATH").WithFix("Install Go, or put its bin folder on PATH.")
		}
		asked := tree.Settle(ctx)
		settings, err := c.settings(ctx, m)
		if err != nil {
			return goSetup{}, err
		}
		setup = goSetup{Places: map[string]string{"GOROOT": settings["GOROOT"], "GOPATH": settings["GOPATH"], "GOBIN": settings["GOBIN"]}}
		effective := settings.Effective()
		for _, name := range slices.Sorted(maps.Keys(effective)) {
			setup.Inputs = append(setup.Inputs, receipts.Input{Name: "go env " + name, Digest: receipts.Sum(name, effective[name])})
		}
		if setup.Observed = settingsSources(tree, m, settings, asked); setup.Observed != nil && isToolchain(program) {
			data, _ := json.Marshal(setup)
			_ = atomicfile.Write(file, data) // without it, go is asked again
			_, _ = trim.Folder(c.dir, trim.Limits{Count: 1000})
		}
		return setup, nil
	})
}

// settingsSources returns nil if one of them changed after go was asked.
func settingsSources(tree *receipts.Tree, m gotool.Module, settings gotool.Settings, asked time.Time) []receipts.Observation {
	// Whether cgo is on by default depends on there being a C compiler.
	probes := []receipts.Probe{{Kind: receipts.ProbeProgram, Name: "go"}, compilerProbe(settings)}
	for _, file := range m.SettingsFiles(settings["GOROOT"]) {
		if file == filepath.Join(m.Abs(), "go.mod") || file == m.WorkFile() {
			file = localName(tree, file) // the others are the same file from any work tree
		}
		probes = append(probes, receipts.Probe{Kind: receipts.ProbeStat, Name: file})
	}
	var observed []receipts.Observation
	for _, probe := range probes {
		reading, err := tree.Read(probe)
		if touched, _ := reading.Split(asked); err != nil || len(touched) > 0 {
			return nil
		}
		observed = append(observed, receipts.Observation{Probe: probe, Digests: []receipts.Digest{reading.Digest()}})
	}
	return observed
}

func compilerProbe(settings gotool.Settings) receipts.Probe {
	compiler, _, _ := strings.Cut(cmp.Or(settings["CC"], "cc"), " ")
	return receipts.Probe{Kind: receipts.ProbeProgram, Name: compiler}
}

// isToolchain tells the real go command from a version manager's shim, whose
// choice of toolchain can change while it does not.
func isToolchain(program string) bool {
	resolved, _ := filepath.EvalSymlinks(program)
	_, err := os.Stat(filepath.Join(filepath.Dir(resolved), "..", "VERSION"))
	return err == nil
}

// once remembers an answer by its question. The zero value is ready to use.
type once[T any] struct {
	mu      sync.Mutex
	answers map[string]func() (T, error)
}

func (o *once[T]) do(question string, ask func() (T, error)) (T, error) {
	o.mu.Lock()
	if o.answers == nil {
		o.answers = map[string]func() (T, error){}
	}
	answer := o.answers[question]
	if answer == nil {
		answer = sync.OnceValues(ask)
		o.answers[question] = answer
	}
	o.mu.Unlock()
	return answer()
}
