package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/proc"
)

// Setup is the command that prepares a new workspace, such as "npm ci".
type Setup struct {
	Command string // "" for none
	Log     string // the file that its output is appended to
}

const setupTimeout = 30 * time.Minute

// SetupError reports that the setup command failed on the tree at hand.
type SetupError struct {
	Setup
	Cause  error
	Output string // the end of it
}

func (e *SetupError) Error() string {
	return fmt.Sprintf("the setup command `%s` failed: %v\n%s\nlog: %s", e.Command, e.Cause, e.Output, e.Log)
}

// Manifests returns the files at the top of the workspace that declare dependencies.
func (w *Workspace) Manifests() []string {
	var found []string
	for _, name := range []string{
		"go.mod", "go.work", "package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "Cargo.toml",
		"pyproject.toml", "requirements.txt", "poetry.lock", "uv.lock", "Gemfile", "composer.json", "pom.xml", "build.gradle",
	} {
		if _, err := os.Stat(filepath.Join(w.Root, name)); err == nil {
			found = append(found, name)
		}
	}
	return found
}

// made is what setup left beside the tracked files.
type made struct {
	files     map[string]stamp
	dirs      map[string]bool
	manifests [sha256.Size]byte // what it made them from
}

type stamp struct {
	size, modified int64
	mode           fs.FileMode
}

func stampOf(info fs.FileInfo) stamp {
	return stamp{info.Size(), info.ModTime().UnixNano(), info.Mode()}
}

func (m *made) has(file string) bool {
	if m == nil {
		return false
	}
	_, isFile := m.files[file]
	return isFile || m.dirs[file]
}

func (w *Workspace) runSetup(ctx context.Context) error {
	if w.made != nil {
		w.made = nil
		if _, err := w.removeStrays(ctx); err != nil {
			return err
		}
	}
	log, err := proc.AppendLog(w.setup.Log)
	if err != nil {
		return err
	}
	defer log.Close()
	tail := &proc.Tail{Max: 4 << 10}
	output := io.MultiWriter(log, tail)
	err = proc.Run(ctx, proc.Cmd{Args: proc.Shell(w.setup.Command), Dir: w.Root, Stdout: output, Stderr: output, Timeout: setupTimeout})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// What it did to tracked files would pass for the agent's work.
	if err := w.Load(ctx, w.tree); err != nil {
		return err
	}
	w.holds(w.tree)
	if err != nil {
		return &SetupError{Setup: w.setup, Cause: err, Output: strings.TrimSpace(proc.Plain(tail.String()))}
	}
	m := &made{files: map[string]stamp{}, dirs: map[string]bool{}, manifests: w.manifestDigest()}
	w.made = m
	return w.walkUntracked(ctx, func(file string, info fs.FileInfo) error {
		if !info.IsDir() {
			m.files[file], file = stampOf(info), path.Dir(file)
		}
		for ; file != "." && !m.dirs[file]; file = path.Dir(file) {
			m.dirs[file] = true
		}
		return nil
	})
}

// removeStrays removes what is neither tracked nor made by setup, and reports
// whether what setup made is still good.
func (w *Workspace) removeStrays(ctx context.Context) (intact bool, err error) {
	unchanged := 0
	err = w.walkUntracked(ctx, func(file string, info fs.FileInfo) error {
		if w.made.has(file) {
			if !info.IsDir() && w.made.files[file] == stampOf(info) {
				unchanged++
			}
			return nil
		}
		if err := git.RemoveAll(filepath.Join(w.Root, file)); err != nil || !info.IsDir() {
			return err
		}
		return fs.SkipDir
	})
	return w.made != nil && unchanged == len(w.made.files) && w.made.manifests == w.manifestDigest(), err
}

// walkUntracked visits every file and folder that the index does not hold.
func (w *Workspace) walkUntracked(ctx context.Context, visit func(file string, info fs.FileInfo) error) error {
	tops, err := w.List(ctx, "--others", "--directory")
	for _, top := range tops {
		if err != nil {
			break
		}
		err = filepath.Walk(filepath.Join(w.Root, top), func(name string, info fs.FileInfo, err error) error {
			if info == nil {
				return err
			}
			return visit(filepath.ToSlash(name[len(w.Root)+1:]), info)
		})
	}
	return err
}

func (w *Workspace) manifestDigest() [sha256.Size]byte {
	var all []byte
	for _, name := range w.Manifests() {
		text, _ := os.ReadFile(filepath.Join(w.Root, name))
		all = fmt.Appendf(all, "%s %x\n", name, sha256.Sum256(text))
	}
	return sha256.Sum256(all)
}
