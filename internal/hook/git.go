// Package hook adds Sluice to git's hooks and to coding agents' settings, and
// takes it out again. What was there before keeps working meanwhile, and is as
// it was afterwards. Nothing that it writes there names a path of the machine,
// so a team can commit it.
package hook

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sluice/sluice/internal/atomicfile"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
)

// The hooks, named as `sluice hook` takes them.
const (
	PreCommit = "pre-commit"
	PrePush   = "pre-push"
	Stop      = "stop"
)

// Hook is one place from which Sluice can be called.
type Hook interface {
	// Path is the file that holds it.
	Path() string
	Installed() (bool, error)
	// Install and Remove report whether they changed anything.
	Install() (bool, error)
	Remove() (bool, error)
}

// Git is a hook of git's.
type Git struct {
	Name string
	dir  string
	// husky runs its users' scripts through sh -e, executable or not.
	husky bool
	// shared is set for a folder that other repositories use too.
	shared bool
}

// GitHooks returns the pre-commit and pre-push hooks of repo, wherever
// core.hooksPath puts them.
func GitHooks(ctx context.Context, repo *git.Repo) ([]Git, error) {
	dir, err := repo.Run(ctx, "rev-parse", "--git-path", "hooks")
	if err != nil {
		return nil, err
	}
	// The command fails where the key is not set, which leaves the scope empty.
	setting, _ := repo.Run(ctx, "config", "--show-scope", "core.hooksPath")
	scope, _, _ := strings.Cut(setting, "\t")
	place := Git{dir: dir, shared: filepath.IsAbs(dir) && (scope == "global" || scope == "system")}
	if !filepath.IsAbs(dir) {
		place.dir = filepath.Join(repo.Root, dir)
	}
	// Husky writes that folder anew at each install; its users' scripts lie one up.
	if _, err := os.Stat(filepath.Join(place.dir, "h")); err == nil && filepath.Base(place.dir) == "_" {
		place.dir, place.husky = filepath.Dir(place.dir), true
	}
	commit, push := place, place
	commit.Name, push.Name = PreCommit, PrePush
	return []Git{commit, push}, nil
}

// Path is the hook's script.
func (g Git) Path() string { return filepath.Join(g.dir, g.Name) }

// keptPath is where a hook that Sluice cannot edit is moved. There it has the
// same name and depth, on which dispatchers and relative links rely.
func (g Git) keptPath() string {
	dir := g.dir
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return filepath.Join(dir+keptSuffix, g.Name)
}

// Installed reports whether git would call Sluice from this hook.
func (g Git) Installed() (bool, error) {
	text, info, err := g.read()
	return g.runs(info) && withoutBlock(text) != text, err
}

// Install adds a block to a shell script that is already there. Any other hook
// is moved aside, and called from a new script.
func (g Git) Install() (bool, error) {
	if g.shared {
		return false, fault.Usage("core.hooksPath is %s for all your repositories", g.dir).
			WithFix("Give this one its own hooks with `git config core.hooksPath .git/hooks`, or call `sluice hook %s \"$@\"` from %s yourself.", g.Name, g.Path())
	}
	if info, err := os.Stat(g.dir); err == nil && !info.IsDir() {
		return false, fault.Usage("hooks are turned off: %s is not a folder", g.dir).WithFix("Run `git config --unset core.hooksPath`.")
	}
	text, info, err := g.read()
	if err != nil {
		return false, err
	}
	script := withoutBlock(text)
	switch {
	case info == nil:
		script = emptyScript
	case script != text:
	case !g.runs(info) || !info.Mode().IsRegular() || !isShell(text):
		if err := g.moveAside(); err != nil {
			return false, err
		}
		script = wrapperScript
	}
	script = withBlock(script, g.block())
	if script == text && g.runs(info) {
		return false, nil
	}
	if err := atomicfile.Write(g.Path(), []byte(script)); err != nil {
		return false, err
	}
	if info, err = os.Stat(g.Path()); err == nil && !g.runs(info) {
		err = os.Chmod(g.Path(), 0o755)
	}
	return true, err
}

// Remove takes Sluice out, and keeps any edit that was made around it.
func (g Git) Remove() (bool, error) {
	text, _, err := g.read()
	script := withoutBlock(text)
	if err != nil || script == text {
		return false, err
	}
	if _, err := os.Lstat(g.keptPath()); err == nil && script == wrapperScript {
		err = os.Rename(g.keptPath(), g.Path())
		_ = os.Remove(filepath.Dir(g.keptPath())) // only an empty folder goes
		return true, err
	}
	if script == emptyScript || script == wrapperScript {
		return true, os.Remove(g.Path())
	}
	return true, atomicfile.Write(g.Path(), []byte(script))
}

// read returns a nil info where there is no hook, and no text for a link.
func (g Git) read() (string, fs.FileInfo, error) {
	info, err := os.Lstat(g.Path())
	if err != nil {
		if errors.Is(err, fs.ErrPermission) {
			return "", nil, err
		}
		return "", nil, nil
	}
	if !info.Mode().IsRegular() {
		return "", info, nil
	}
	text, err := os.ReadFile(g.Path())
	return string(text), info, err
}

func (g Git) runs(info fs.FileInfo) bool {
	return info != nil && (g.husky || info.Mode()&0o100 != 0)
}

func (g Git) moveAside() error {
	kept := g.keptPath()
	if _, err := os.Lstat(kept); err == nil {
		return fault.Usage("%s must move to %s, which holds an earlier hook", g.Path(), kept).
			WithFix("Remove the one that you no longer need.")
	}
	if err := os.MkdirAll(filepath.Dir(kept), 0o777); err != nil {
		return err
	}
	// A link to a neighbour must still lead to it from the other folder.
	if target, err := os.Readlink(g.Path()); err == nil && filepath.IsLocal(target) {
		back := filepath.Join("..", strings.TrimSuffix(filepath.Base(filepath.Dir(kept)), keptSuffix), target)
		if err := os.Symlink(back, kept); err != nil {
			return err
		}
		return os.Remove(g.Path())
	}
	return os.Rename(g.Path(), kept)
}
