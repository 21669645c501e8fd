package git

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/proc"
)

// Tracked returns the paths in the index with the folders above them, and the
// files, present or not, that can change those or what is ignored, other than
// each folder's .gitignore.
func (r *Repo) Tracked(ctx context.Context) (tracked map[string]bool, ruleFiles []string, err error) {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		ruleFiles, err = r.ruleFiles(ctx)
		return err
	})
	group.Go(func() error {
		files, err := r.Paths(ctx, "ls-files", "-z")
		tracked = make(map[string]bool, len(files))
		for _, file := range files {
			for ; file != "." && !tracked[file]; file = path.Dir(file) {
				tracked[file] = true
			}
		}
		return err
	})
	err = group.Wait()
	return tracked, ruleFiles, err
}

func (r *Repo) ruleFiles(ctx context.Context) ([]string, error) {
	home := os.Getenv("HOME")
	configHome := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	files := []string{
		filepath.Join(r.GitDir, "index"), filepath.Join(r.GitDir, "config.worktree"),
		filepath.Join(r.CommonDir, "config"), filepath.Join(r.CommonDir, "info", "exclude"),
		cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(home, ".gitconfig")),
		filepath.Join(configHome, "git", "config"), filepath.Join(configHome, "git", "ignore"),
	}
	// Records alternate: "file:PATH", then "KEY\nVALUE".
	records, err := r.Paths(ctx, "config", "--list", "--show-origin", "-z")
	for _, record := range records {
		file, ok := strings.CutPrefix(record, "file:")
		if !ok {
			file, ok = strings.CutPrefix(record, "core.excludesfile\n")
		}
		if rest, atHome := strings.CutPrefix(file, "~/"); atHome {
			file = filepath.Join(home, rest)
		} else if !filepath.IsAbs(file) {
			file = filepath.Join(r.Root, file)
		}
		if ok && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files, err
}

// ConfigEnv returns the variables that give git its configuration, or say where it is.
func ConfigEnv() []string {
	env := slices.DeleteFunc(proc.Environ(), func(entry string) bool { return !strings.HasPrefix(entry, "GIT_CONFIG_") })
	slices.Sort(env)
	return append(env, os.Getenv("HOME"), os.Getenv("XDG_CONFIG_HOME"))
}

// Ignored returns those of paths that an ignore rule matches. A folder's path
// ends in a slash.
func (r *Repo) Ignored(ctx context.Context, paths []string) (map[string]bool, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	// "./" keeps a leading colon from being read as magic. The final slash must
	// go, or the rule dir/* would match dir/ itself.
	asked := make(map[string]string, len(paths))
	var input strings.Builder
	for _, p := range paths {
		spec := "./" + strings.TrimSuffix(p, "/")
		asked[spec] = p
		input.WriteString(spec + "\x00")
	}
	out, err := r.Output(ctx, Call{
		Args:  []string{"check-ignore", "--no-index", "--stdin", "-z"},
		Env:   []string{"GIT_FLUSH=0", "GIT_LITERAL_PATHSPECS=0"},
		Stdin: strings.NewReader(input.String()),
	})
	if err != nil && proc.ExitCode(err) != 1 { // 1: none is ignored
		return nil, err
	}
	ignored := map[string]bool{}
	for _, spec := range splitRecords(out) {
		ignored[asked[spec]] = true
	}
	return ignored, nil
}
