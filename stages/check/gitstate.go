package check

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/receipts"
)

// gitState returns HEAD, the index and the refs that the check names, if it reads git.
func (j *job) gitState(ctx context.Context) ([]receipts.Input, error) {
	history := j.lintHistory()
	text := j.Run + "\n" + history
	if !j.Git && !callsProgram(j.calls, "git") && !slices.Contains(j.Tools, "git") && !strings.Contains(j.Run, "new-from") && history == "" {
		return nil, nil
	}
	var scripts []string
	for _, program := range j.programs(j.calls) {
		if strings.HasPrefix(program.Name, "./") {
			scripts = append(scripts, filepath.Join(j.p.repo.Root, program.Name))
		}
	}
	text = os.Expand(text, os.Getenv) + text + readHeads(scripts)

	repo := j.p.repo
	head, err := repo.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	branch, err := repo.Branch(ctx)
	if err != nil {
		return nil, err
	}
	index, err := repo.Output(ctx, git.Call{Args: []string{"ls-files", "--stage", "-z"}})
	if err != nil {
		return nil, err
	}
	refs, err := repo.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags")
	state := []receipts.Input{
		{Name: "git HEAD", Digest: receipts.Sum(head, branch)},
		{Name: "git index", Digest: receipts.Sum(string(index))},
	}
	for line := range strings.Lines(refs) {
		if object, ref, _ := strings.Cut(strings.TrimSpace(line), " "); namesRef(text, ref) {
			state = append(state, receipts.Input{Name: "git " + ref, Digest: receipts.Sum(object)})
		}
	}
	return state, err
}

// namesRef errs toward yes: a ref too many costs only a run.
func namesRef(text, ref string) bool {
	kind, short, _ := strings.Cut(strings.TrimPrefix(ref, "refs/"), "/")
	return strings.Contains(text, strings.TrimSuffix(short, "/HEAD")) ||
		kind == "tags" && (strings.Contains(text, "describe") || strings.Contains(text, "tag")) ||
		kind == "remotes" && strings.Contains(text, "@{")
}

// readHeads returns the start of each file, which is all of any script.
func readHeads(paths []string) string {
	var text strings.Builder
	for _, path := range paths {
		if file, err := os.Open(path); err == nil {
			_, _ = io.CopyN(&text, file, 256<<10)
			_ = file.Close()
			text.WriteByte('\n')
		}
	}
	return text.String()
}
