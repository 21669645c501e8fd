package hook

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/internal/version"
)

const command = version.Module + "/cmd/sluice"

// Binary returns the sluice program that the hooks of repo would run, or "".
func Binary(repo *git.Repo) string {
	for _, name := range []string{ownBinary(repo), "sluice"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

func ownBinary(repo *git.Repo) string { return repo.StoreDir("bin", "sluice") }

// Provide gives the hooks of repo a sluice program that they find whatever
// their PATH. It is the running one or, where Mage is running, one built from
// the version that the module at magefileDir requires.
func Provide(ctx context.Context, repo *git.Repo, magefileDir string) error {
	own := ownBinary(repo)
	if err := os.MkdirAll(filepath.Dir(own), 0o777); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(own), "new-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	fresh := filepath.Join(scratch, "sluice")
	if info, ok := debug.ReadBuildInfo(); ok && info.Path == command {
		err = adopt(own, fresh)
	} else {
		err = build(ctx, magefileDir, fresh)
	}
	if err != nil {
		return err
	}
	return os.Rename(fresh, own)
}

// Withdraw removes what [Provide] made.
func Withdraw(repo *git.Repo) error { return os.RemoveAll(filepath.Dir(ownBinary(repo))) }

// adopt links to an installed program, so that the hooks follow its upgrades.
// Any other it copies, since `go run` and `go tool` keep theirs only for a while.
func adopt(own, to string) error {
	running, err := os.Executable()
	if err != nil {
		return err
	}
	if installed, err := exec.LookPath("sluice"); err == nil && installed != own && sameFile(installed, running) {
		return os.Symlink(installed, to)
	}
	program, err := os.ReadFile(running)
	if err != nil {
		return err
	}
	return os.WriteFile(to, program, 0o755)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errors.Join(errA, errB) == nil && os.SameFile(infoA, infoB)
}

func build(ctx context.Context, dir, to string) error {
	// A vendor folder holds only what the magefile imports, and the hook runs on this machine.
	_, err := proc.Output(ctx, proc.Cmd{
		Args: []string{"go", "build", "-mod=readonly", "-buildvcs=false", "-o", to, command},
		Dir:  dir,
		Env:  append(proc.Environ(), "GOOS=", "GOARCH="),
	})
	if err != nil {
		return fault.Broke("building the sluice binary for the hooks: %w", err).
			WithFix("Run this from the module that requires Sluice, after `go mod tidy`; or install the binary and run `sluice pipeline:hooks`.")
	}
	return nil
}
