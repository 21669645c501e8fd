package pipeline

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
)

// PushOptions is what git tells a pre-push hook.
type PushOptions struct {
	Dir    string    // any folder of the work tree
	Remote string    // the hook's first argument
	Refs   io.Reader // the hook's standard input
}

// pushed is a commit that a ref of the remote is about to point at.
type pushed struct {
	name, commit string
}

// PrePush runs the full tier on the commit at the tip of each pushed ref, with
// that commit's own pipeline.toml. Uncommitted work can neither help nor harm
// the verdict, and is not touched.
func PrePush(ctx context.Context, o PushOptions) (*checklist.Report, error) {
	repo, err := git.Open(ctx, o.Dir)
	if err != nil {
		return nil, err
	}
	tips, err := o.tips(ctx, repo)
	if err != nil {
		return nil, err
	}
	var rows []checklist.Row
	var subjects, next []string
	for _, tip := range tips {
		subject := fmt.Sprintf("%s at %.8s", tip.name, tip.commit)
		report, err := tip.judge(ctx, repo)
		if err != nil {
			return nil, fmt.Errorf("checking %s: %w", subject, err)
		}
		for _, row := range report.Rows {
			if len(tips) > 1 {
				row.ID = tip.name + "/" + row.ID
			}
			rows = append(rows, row)
		}
		subjects, next = append(subjects, subject), append(next, report.Next...)
		// The push is refused whole, so the other tips need not be waited for.
		if !report.Verdict.OK() {
			refusal := checklist.NewReport(rows...)
			refusal.SetVerdict(report.Verdict, subject+": "+report.Summary)
			refusal.Next = slices.Concat(next, []string{"Commit the fix and push again."})
			return &refusal, nil
		}
	}
	report := checklist.NewReport(rows...)
	if len(subjects) > 0 {
		report.Summary = strings.Join(subjects, ", ") + ": " + report.Summary
	}
	return &report, nil
}

// tips reads git's lines of "LOCAL-REF LOCAL-ID REMOTE-REF REMOTE-ID", and
// returns the distinct commits that need a verdict.
func (o PushOptions) tips(ctx context.Context, repo *git.Repo) ([]pushed, error) {
	var tips []pushed
	lines := bufio.NewScanner(o.Refs)
	for lines.Scan() {
		words := strings.Fields(lines.Text())
		if len(words) == 0 {
			continue
		}
		if len(words) < 4 {
			return nil, fault.Usage("%q is not a line that git gives a pre-push hook", lines.Text()).
				WithFix("Pass the hook's standard input on to `sluice hook pre-push` unchanged.")
		}
		// The first field is whatever the user typed, and may hold spaces.
		id, ref := words[len(words)-3], words[len(words)-2]
		if strings.Trim(id, "0") == "" || strings.HasPrefix(ref, "refs/sluice/") || strings.HasPrefix(ref, "refs/notes/") {
			continue
		}
		tip, err := o.tip(ctx, repo, ref, id)
		if err != nil {
			return nil, err
		}
		if tip.commit != "" && !slices.ContainsFunc(tips, func(other pushed) bool { return other.commit == tip.commit }) {
			tips = append(tips, tip)
		}
	}
	return tips, lines.Err()
}

// tip returns nothing for a tag on what is no commit, or on a commit that the
// remote has already.
func (o PushOptions) tip(ctx context.Context, repo *git.Repo, ref, id string) (pushed, error) {
	args := []string{"rev-list", "--max-count=1", "--end-of-options", id}
	name, isTag := strings.CutPrefix(ref, "refs/tags/")
	if isTag && o.Remote != "" {
		args = slices.Insert(args, 1, "--not", "--remotes="+o.Remote+"/*", "--not")
	}
	commit, err := repo.Run(ctx, args...)
	return pushed{name: strings.TrimPrefix(name, "refs/heads/"), commit: commit}, err
}
