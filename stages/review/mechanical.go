package review

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/protect"
	"github.com/sluice/sluice/internal/testdiff"
)

// Notes is the mechanical review: what no gate refuses, but a reader should see.
type Notes struct {
	WeakenedTests []string `json:"weakenedTests"`
	// OutsideFiles are those that no story lists, where the stories list any.
	OutsideFiles     []string `json:"outsideFiles"`
	NewConfiguration []string `json:"newConfiguration"`

	changes []git.TreeChange
}

// Mechanical reviews the subject without an agent.
func Mechanical(ctx context.Context, repo *git.Repo, subject Subject) (Notes, error) {
	changes, err := repo.TreeChanges(ctx, subject.Base, subject.Tree)
	if err != nil {
		return Notes{}, err
	}
	notes := Notes{WeakenedTests: []string{}, OutsideFiles: []string{}, NewConfiguration: []string{}, changes: changes}
	weakened, err := testdiff.Compare(ctx, repo, changes)
	for _, finding := range weakened {
		notes.WeakenedTests = append(notes.WeakenedTests, finding.String())
	}
	listed := map[string]bool{}
	for _, story := range subject.Stories {
		for _, file := range story.Files {
			listed[path.Clean(file.Path)] = true
		}
	}
	for _, change := range changes {
		switch {
		case change.Path == subject.MarkFile:
		case change.Status == 'A' && protect.ByDefault(change.Path):
			notes.NewConfiguration = append(notes.NewConfiguration, change.Path)
		case len(listed) > 0 && !isListed(listed, change.Path):
			notes.OutsideFiles = append(notes.OutsideFiles, change.Path)
		}
	}
	return notes, err
}

func isListed(listed map[string]bool, file string) bool {
	return file != "." && (listed[file] || isListed(listed, path.Dir(file)))
}

// String returns a line for each note, or "" for none.
func (n Notes) String() string {
	return strings.Join(slices.Concat(
		labelled("test changed: ", n.WeakenedTests),
		labelled("new configuration: ", n.NewConfiguration),
		labelled("outside the stories: ", n.OutsideFiles),
	), "\n")
}

func labelled(label string, items []string) []string {
	const most = 100
	var lines []string
	for _, item := range items[:min(len(items), most)] {
		lines = append(lines, label+item)
	}
	if len(items) > most {
		lines = append(lines, fmt.Sprintf("%sand %d more", label, len(items)-most))
	}
	return lines
}
