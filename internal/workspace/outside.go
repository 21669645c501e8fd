package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
)

// linkOutsideModules makes the relative paths of go.mod and go.work files that
// leave the repository lead where they do from the user's tree.
func (w *Workspace) linkOutsideModules(ctx context.Context) error {
	tracked, err := w.List(ctx, "--", "*go.mod", "*go.work")
	if err != nil {
		return err
	}
	var queue []string // as paths of the machine
	for _, file := range tracked {
		queue = append(queue, filepath.Join(w.user.Root, file))
	}
	for dir := w.user.Root; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		work := filepath.Join(dir, "go.work")
		err = errors.Join(err, w.link(work), w.link(work+".sum"))
		queue = append(queue, work)
	}
	for seen := map[string]bool{}; len(queue) > 0; queue = queue[1:] {
		if file := queue[0]; !seen[file] {
			seen[file] = true
			for _, rel := range relativeModules(w.mirrored(file)) {
				dir := filepath.Join(filepath.Dir(file), rel)
				err = errors.Join(err, w.link(dir))
				queue = append(queue, filepath.Join(dir, "go.mod"))
			}
		}
	}
	return err
}

// relativeModules returns the relative folders that a go.mod or go.work names.
// One that does not parse names none; the checks will say what is wrong with it.
func relativeModules(file string) []string {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil
	}
	// This parser takes directives that it does not know, and keeps their words.
	parsed, err := modfile.ParseLax(file, text, nil)
	if err != nil {
		return nil
	}
	var dirs []string
	add := func(verb string, words []string) {
		if len(words) == 0 || verb != "use" && verb != "replace" {
			return
		}
		if dir := strings.Trim(words[len(words)-1], "\"`"); strings.HasPrefix(dir, ".") || verb == "use" && !filepath.IsAbs(dir) {
			dirs = append(dirs, dir)
		}
	}
	for _, stmt := range parsed.Syntax.Stmt {
		switch stmt := stmt.(type) {
		case *modfile.Line:
			add(stmt.Token[0], stmt.Token[1:])
		case *modfile.LineBlock:
			for _, line := range stmt.Line {
				add(stmt.Token[0], line.Token)
			}
		}
	}
	return dirs
}

// link makes a path of the machine show in the mirror, if it exists and is no
// part of the repository.
func (w *Workspace) link(path string) error {
	if _, err := os.Stat(path); err != nil || filepath.Base(path) == ".git" {
		return nil //nolint:nilerr // Go will name what is missing
	}
	if rel, err := filepath.Rel(w.user.Root, path); err == nil && filepath.IsLocal(rel) {
		return nil
	}
	at := w.mirrored(path)
	resolved, err := filepath.EvalSymlinks(at)
	if err != nil {
		return errors.Join(os.MkdirAll(filepath.Dir(at), 0o777), os.Symlink(path, at))
	}
	if resolved != at {
		return nil // it shows already
	}
	// The mirror has a folder of its own here, so link what is in it.
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		err = errors.Join(err, w.link(filepath.Join(path, entry.Name())))
	}
	return err
}

// fillSubmodules checks out the submodules of repo from the user's copies under
// userRoot, with no network. An edit inside one is undone: no commit holds it.
func (w *Workspace) fillSubmodules(ctx context.Context, userRoot string, repo *git.Repo) error {
	if !exists(filepath.Join(repo.Root, ".gitmodules")) {
		return nil
	}
	entries, err := repo.Paths(ctx, "ls-files", "-z", "--stage")
	for _, entry := range entries {
		if rest, ok := strings.CutPrefix(entry, "160000 "); ok && err == nil {
			commit, _, _ := strings.Cut(rest, " ")
			_, file, _ := strings.Cut(rest, "\t")
			err = w.fillSubmodule(ctx, filepath.Join(userRoot, file), filepath.Join(repo.Root, file), commit)
		}
	}
	return err
}

func (w *Workspace) fillSubmodule(ctx context.Context, from, dir, commit string) error {
	if !exists(filepath.Join(dir, ".git")) {
		if err := errors.Join(git.RemoveAll(dir), os.MkdirAll(dir, 0o777)); err != nil || !exists(filepath.Join(from, ".git")) {
			return err
		}
		if _, err := w.Run(ctx, "clone", "-q", "--shared", "--no-checkout", "--", from, dir); err != nil {
			return err
		}
	}
	sub, err := git.Open(ctx, dir)
	if err != nil {
		return err
	}
	clean := []string{"clean", "-ffdq"}
	if w.setup.Command == "" {
		clean = append(clean, "-x")
	}
	if _, err := sub.Run(ctx, "checkout", "-q", "--force", "--detach", commit); err != nil {
		return fault.Broke("checking out the submodule %s: %w", from, err).WithFix("Run `git submodule update --init --recursive`.")
	}
	if _, err := sub.Run(ctx, clean...); err != nil {
		return err
	}
	return w.fillSubmodules(ctx, from, sub)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
