package plan

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/git"
)

const (
	storyTrailer   = "Sluice-Story:"
	revertSentence = "This reverts commit "
	historyVersion = 1
)

// entry is a commit that may finish a story or undo another commit.
type entry struct {
	Commit  string   `json:"commit"`
	Subject string   `json:"subject"`
	Stories []string `json:"stories,omitempty"` // the values of its trailers
	Reverts []string `json:"reverts,omitempty"` // commits, perhaps abbreviated
	// Merged holds what a reverted merge had brought in.
	Merged []string `json:"merged,omitempty"`
}

// history is the entries behind one commit, oldest first. It is stored, so that
// the next question costs only the commits made since.
type history struct {
	Version int     `json:"version"`
	Tip     string  `json:"tip"`
	Entries []entry `json:"entries"`
}

// historyAt returns the entries that ref reaches; none if it names no commit.
func historyAt(ctx context.Context, repo *git.Repo, ref string) ([]entry, error) {
	tip, err := repo.Resolve(ctx, ref)
	if err != nil || tip == "" {
		return nil, err
	}
	file := repo.StoreDir("plans", "history.json")
	_, err = os.Stat(filepath.Join(repo.CommonDir, "shallow"))
	whole := err != nil // a shallow history can grow backwards

	var known history
	if whole && readStored(file, &known) && known.Version == historyVersion && isHex(known.Tip) {
		if known.Tip == tip {
			return known.Entries, nil
		}
		// An error means that the stored tip is gone.
		if lost, gained, err := scan(ctx, repo, known.Tip+"..."+tip); err == nil {
			entries := append(slices.DeleteFunc(known.Entries, func(e entry) bool { return lost[e.Commit] }), gained...)
			if len(lost) == 0 {
				writeStored(file, history{Version: historyVersion, Tip: tip, Entries: entries})
			}
			return entries, nil
		}
	}
	_, entries, err := scan(ctx, repo, tip)
	if err == nil && whole {
		writeStored(file, history{Version: historyVersion, Tip: tip, Entries: entries})
	}
	return entries, err
}

// scan returns the entries on the left of a range A...B, and those on its right.
// It uses rev-list, since settings change what log prints.
func scan(ctx context.Context, repo *git.Repo, revisions string) (left map[string]bool, right []entry, err error) {
	out, err := repo.Run(ctx, "rev-list", "--reverse", "--left-right", "--encoding=UTF-8", "--format=%x00%m%H%n%B%x00", "--fixed-strings",
		"--grep="+storyTrailer, "--grep="+revertSentence, "--grep=feat(sprint-", revisions, "--")
	if err != nil {
		return nil, nil, err
	}
	left = map[string]bool{}
	records := strings.Split(out, "\x00")
	for i := 1; i < len(records); i += 2 {
		commit, message, _ := strings.Cut(records[i][1:], "\n")
		if records[i][0] == '<' {
			left[commit] = true
			continue
		}
		e := readMessage(commit, message)
		if len(e.Reverts) > 0 && strings.Contains(message, "reversing") {
			e.Merged = mergedBy(ctx, repo, e.Reverts[0])
		}
		right = append(right, e)
	}
	return left, right, ctx.Err()
}

// readMessage looks at every line, since a squash indents the messages it holds.
func readMessage(commit, message string) entry {
	e := entry{Commit: commit}
	e.Subject, _, _ = strings.Cut(message, "\n")
	for line := range strings.Lines(message) {
		line = strings.TrimSpace(line)
		if value, found := strings.CutPrefix(line, storyTrailer); found {
			e.Stories = append(e.Stories, strings.TrimSpace(value))
		}
		if rest, found := strings.CutPrefix(line, revertSentence); found {
			if target := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789abcdef"))]; len(target) >= abbreviated {
				e.Reverts = append(e.Reverts, target)
			}
		}
	}
	return e
}

// mergedBy returns the commits that a merge brought in; none if it is gone.
func mergedBy(ctx context.Context, repo *git.Repo, merge string) []string {
	out, _ := repo.Run(ctx, "rev-list", "--fixed-strings", "--grep="+storyTrailer, "--grep="+revertSentence, "--grep=feat(sprint-",
		merge+"^1.."+merge, "--")
	return strings.Fields(out)
}

// abbreviated is the length to which git shortens a commit's name at most, by default.
const abbreviated = 7

// undone returns the entries that a revert, itself not reverted, has undone.
func undone(entries []entry) map[string]bool {
	byPrefix := map[string][]string{}
	bySubject := map[string]string{}
	targets := make([][]string, len(entries))
	for i, e := range entries {
		for _, name := range e.Reverts {
			for _, commit := range byPrefix[name[:min(len(name), abbreviated)]] {
				if strings.HasPrefix(commit, name) {
					targets[i] = append(targets[i], commit)
				}
			}
		}
		// After a rebase or a cherry-pick, only the subject still names the target.
		if commit, found := bySubject[revertedSubject(e.Subject)]; found && len(e.Reverts) > 0 && len(targets[i]) == 0 {
			targets[i] = append(targets[i], commit)
		}
		targets[i] = append(targets[i], e.Merged...)
		prefix := e.Commit[:min(len(e.Commit), abbreviated)]
		byPrefix[prefix], bySubject[e.Subject] = append(byPrefix[prefix], e.Commit), e.Commit
	}
	gone := map[string]bool{}
	for i, e := range slices.Backward(entries) {
		if !gone[e.Commit] {
			for _, commit := range targets[i] {
				gone[commit] = true
			}
		}
	}
	return gone
}

// revertedSubject returns the subject of what a revert undoes, or "\n", which
// no subject is.
func revertedSubject(subject string) string {
	if quoted, found := strings.CutPrefix(subject, `Reapply "`); found {
		return `Revert "` + quoted
	}
	if quoted, found := strings.CutPrefix(subject, `Revert "`); found {
		return strings.TrimSuffix(quoted, `"`)
	}
	return "\n"
}
