// Package scenario runs the scripts under testdata/script against the real
// sluice binary, real Mage, real git and the real go command.
//
// A script starts in an empty folder with its files, a HOME of its own, and:
//
//	$SLUICE_SRC            this checkout
//	$OUT                   a folder outside the script's, for counters and signals
//	repo                   makes the folder a repository, on main, and commits it all
//	commit [message]       commits everything
//	exits N command...     runs a program, which must exit with N
//	json path value        compares a field of the JSON on stdout, such as rows.0.state
//	lines N file           counts a file's lines; a missing one has none
//	await file             waits for a file to appear
//	plugin                 adds Sluice to the folder's go.mod, and a magefile if there is none
package scenario

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Toolkit is what scripts need from outside their folder.
type Toolkit struct {
	Source string // the checkout
	Bin    string // holds sluice and mage
	goEnv  map[string]string
}

// Tools builds the binaries, unless they are up to date.
func Tools(t *testing.T) *Toolkit {
	t.Helper()
	kit, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return kit
}

var build = sync.OnceValues(func() (*Toolkit, error) {
	out, err := goCommand("", "env", "-json", "GOMOD", "GOCACHE", "GOMODCACHE", "GOROOT")
	if err != nil {
		return nil, err
	}
	kit := &Toolkit{}
	if err := json.Unmarshal(out, &kit.goEnv); err != nil {
		return nil, err
	}
	kit.Source = filepath.Dir(kit.goEnv["GOMOD"])
	if kit.Bin, err = os.MkdirTemp("", "sluice-bin-"); err != nil {
		return nil, err
	}
	built = kit.Bin
	_, err = goCommand(kit.Source, "build", "-buildvcs=false", "-o", kit.Bin, "./cmd/sluice", "github.com/magefile/mage")
	return kit, err
})

var built string

// Main runs a package's tests, and removes the binaries that they built.
func Main(m *testing.M) {
	// Under nohup, or in a script's background, children would inherit these as
	// ignored. A signal that is caught starts afresh in each child.
	for _, s := range []os.Signal{syscall.SIGHUP, os.Interrupt} {
		if signal.Ignored(s) {
			signal.Notify(make(chan os.Signal, 1), s)
		}
	}
	m.Run()
	_ = os.RemoveAll(built)
}

func goCommand(dir string, args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...) //nolint:noctx // shared by all tests
	cmd.Dir = dir
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w\n%s", args[0], err, &stderr)
	}
	return out, nil
}

// Env returns a whole environment for a test whose scratch folder is dir. It
// shares Go's caches with the machine, and nothing else.
func (k *Toolkit) Env(dir string) ([]string, error) {
	for _, name := range []string{"home/.config/go/telemetry", "out", "tmp"} {
		if err := os.MkdirAll(filepath.Join(dir, name), 0o777); err != nil {
			return nil, err
		}
	}
	home := filepath.Join(dir, "home")
	for name, text := range map[string]string{
		".gitconfig":                "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n",
		".config/go/telemetry/mode": "off",
	} {
		if err := os.WriteFile(filepath.Join(home, name), []byte(text), 0o666); err != nil {
			return nil, err
		}
	}
	return []string{
		"PATH=" + strings.Join([]string{k.Bin, filepath.Join(k.goEnv["GOROOT"], "bin"), os.Getenv("PATH")}, string(filepath.ListSeparator)),
		"HOME=" + home,
		"TMPDIR=" + filepath.Join(dir, "tmp"),
		"OUT=" + filepath.Join(dir, "out"),
		"SLUICE_SRC=" + k.Source,
		"GOCACHE=" + k.goEnv["GOCACHE"],
		"GOMODCACHE=" + k.goEnv["GOMODCACHE"],
		"GOPROXY=off",
		"GOTOOLCHAIN=local",
		"GIT_CONFIG_NOSYSTEM=1",
	}, nil
}

// Run runs the scripts in one folder of testdata/script.
func Run(t *testing.T, area string) {
	t.Helper()
	kit := Tools(t)
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(kit.Source, "testdata", "script", area),
		RequireExplicitExec: true,
		Cmds:                commands(),
		Setup: func(env *testscript.Env) error {
			scratch := env.WorkDir + ".outside"
			env.Defer(func() { _ = os.RemoveAll(scratch) })
			vars, err := kit.Env(scratch)
			env.Vars = append(env.Vars, vars...)
			// testscript's own temporary folder would be an empty one in each script's repository.
			return errors.Join(err, os.Remove(filepath.Join(env.WorkDir, ".tmp")))
		},
	})
}
