package bench

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/fault"
)

const (
	turboVersion = "2.11.20"
	taskVersion  = "3.54.0"
	// Past this many files the peers are left out, for the time that they take.
	mostFilesForPeers = 100_000
)

// wholeTreeCheck declares the same check to each tool: a command that does
// nothing, and has every file as its input.
func wholeTreeCheck() map[string]string {
	return map[string]string{
		"pipeline.toml":     "[[check]]\nid = \"check\"\nrun = \"true\"\n",
		"Taskfile.yml":      "version: '3'\ntasks:\n  check:\n    sources: ['src/**/*']\n    cmds: ['true']\n",
		"turbo.json":        `{"tasks": {"check": {}}}`,
		"package.json":      `{"name": "tree", "packageManager": "npm@11.21.3", "scripts": {"check": "true"}}`,
		"package-lock.json": `{"name": "tree", "lockfileVersion": 3, "packages": {"": {"name": "tree"}}}`,
		".gitignore":        ".task/\n.turbo/\nnode_modules/\n",
	}
}

// tree makes a repository with n files of 1 KB, 25 to a folder, and more.
func (s *session) tree(ctx context.Context, name string, n int, more map[string]string) (string, error) {
	for i := range n {
		file := fmt.Sprintf("%s/%s/src/a%d/b%d/file%d.txt", s.scratch, name, i/1000, i/25%40, i)
		if err := write(file, strings.Repeat(fmt.Sprintf("line of file %07d\n", i), 48)); err != nil {
			return "", err
		}
	}
	return s.project(ctx, name, more)
}

// peers times the answer when nothing has changed.
func (s *session) peers(ctx context.Context) error {
	turbo, task, err := s.installPeers(ctx)
	if err != nil {
		return err
	}
	s.heading("Nothing changed, one check of the whole tree", "Files", "`check:full`", "`check:status`", "Memory",
		"turbo "+turboVersion, "task "+taskVersion, "`git status`", "Faster peer ÷ slower Sluice")
	for size := range strings.SplitSeq(cmp.Or(s.Sizes, "500,5000,50000"), ",") {
		n, err := strconv.Atoi(size)
		if err != nil {
			return fault.Usage("%q is not a number of files", size)
		}
		dir, err := s.tree(ctx, "tree-"+size, n, wholeTreeCheck())
		if err != nil {
			return err
		}
		contenders := []contender{
			{dir: dir, args: []string{s.sluice, "check:full"}},
			{dir: dir, args: []string{s.sluice, "check:status"}},
			{dir: dir, args: []string{"git", "status", "--porcelain"}},
			{dir: dir, args: []string{turbo, "run", "check"}, env: []string{"TURBO_TELEMETRY_DISABLED=1", "TURBO_NO_UPDATE_NOTIFIER=1"}},
			{dir: dir, args: []string{task, "check"}},
		}
		if n > mostFilesForPeers {
			contenders = contenders[:3]
		}
		t, err := race(ctx, s.runs(21), contenders...)
		if err != nil {
			return err
		}
		peers := []string{"", "", t[2].String(), ""}
		if len(t) > 3 {
			peers = []string{t[3].String(), t[4].String(), t[2].String(),
				ratio(timing{median: min(t[3].median, t[4].median)}, timing{median: max(t[0].median, t[1].median)})}
		}
		s.row(append([]string{size, t[0].String(), t[1].String(), fmt.Sprintf("%d MB", max(t[0].peak, t[1].peak)>>20)}, peers...)...)
	}
	return nil
}

// installPeers returns their native binaries, which spares turbo Node's start.
func (s *session) installPeers(ctx context.Context) (turbo, task string, err error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", "", err
	}
	dir := filepath.Join(cache, "sluice", "bench", "turbo-"+turboVersion+"-task-"+taskVersion)
	task = filepath.Join(dir, "task")
	if _, err := os.Stat(task); err != nil {
		if err := s.do(ctx, s.scratch, "npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "turbo@"+turboVersion); err != nil {
			return "", "", err
		}
		if err := s.do(ctx, s.scratch, "env", "GOBIN="+dir, "go", "install", "github.com/go-task/task/v3/cmd/task@v"+taskVersion); err != nil {
			return "", "", err
		}
	}
	for _, pattern := range []string{"@turbo/*/bin/turbo", "turbo-*/bin/turbo"} {
		if found, _ := filepath.Glob(filepath.Join(dir, "node_modules", pattern)); len(found) > 0 {
			return found[0], task, nil
		}
	}
	return "", "", fmt.Errorf("npm installed no turbo binary in %s", dir)
}
