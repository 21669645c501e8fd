package implement

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/internal/protect"
	"github.com/sluice/sluice/internal/testdiff"
	"github.com/sluice/sluice/stages/plan"
)

const (
	changedNothing   = `guard "no change": the attempt changed nothing`
	errorStands      = "so the last error stands:"
	changedProtected = "guard \"protected file\": the attempt changed %s\nPut that back as HEAD has it, and make the story pass as it is judged now."
)

// guard rejects the ways of turning a gate green without doing the work. It
// returns the changes to tests, and leaves the workspace as it found it.
func (t *trial) guard(ctx context.Context) ([]testdiff.Finding, error) {
	if len(t.changes) == 0 {
		return nil, reject(changedNothing)
	}
	if err := t.guardFiles(ctx, t.changes); err != nil {
		return nil, err
	}
	if err := t.guardIgnores(ctx); err != nil {
		return nil, err
	}
	weakened, err := testdiff.Compare(ctx, t.Repo, t.changes)
	if err != nil {
		return nil, err
	}
	return weakened, t.guardGoTests(ctx, weakened)
}

func (t *trial) guardFiles(ctx context.Context, changes []git.TreeChange) error {
	magefiles, err := t.magefiles(ctx, changes)
	if err != nil {
		return err
	}
	scripts := t.gateScripts()
	var protected []string
	for _, change := range changes {
		file := change.Path
		var forbidden bool
		switch {
		case change.Submodule && t.entry.From == "":
			return reject(`guard "submodule": %s would point at a commit that exists only in the worktree`, file)
		case t.isPlan(file):
			forbidden = true // a ticked box would pass for a done story
		case t.names(file):
		case change.Status == 'A':
			_, err := os.Lstat(filepath.Join(t.Repo.Root, file))
			forbidden = file == config.FileName && err == nil // the user's is not committed
		case change.Status == 'D' && gotool.IsModuleFile(file):
			_, err := os.Stat(filepath.Join(t.ws.Root, path.Dir(file)))
			forbidden = err == nil // what is left there would drop out of the checks
		default:
			forbidden = protect.ByDefault(file) || protect.By(t.Config.Sprint.Protect, file) ||
				slices.Contains(magefiles, file) || slices.Contains(scripts, file)
		}
		if forbidden && !t.cameFromBase(ctx, change) {
			protected = append(protected, file)
		}
	}
	if len(protected) == 0 {
		return t.guardRecipes(ctx, changes)
	}
	return reject(changedProtected, strings.Join(protected, ", "))
}

func (w *worker) isPlan(file string) bool {
	if w.Plan.Format == plan.SprintMarkdown || w.Plan.Format == plan.BMADRalph {
		if sibling, _ := path.Match("sprint-*.md", path.Base(file)); sibling && path.Dir(file) == path.Dir(w.Plan.Path) {
			return true
		}
	}
	return file == w.Plan.MarkFile || slices.Contains(w.Plan.Files, file)
}

// cameFromBase reports whether a person's fix only brings along what the base
// branch has by now.
func (t *trial) cameFromBase(ctx context.Context, change git.TreeChange) bool {
	if t.entry.From == "" {
		return false
	}
	object, err := t.Repo.Run(ctx, "rev-parse", "-q", "--verify", "refs/heads/"+t.Branch.Base+":"+change.Path)
	return object == change.New || proc.ExitCode(err) == 1 && change.Status == 'D'
}

// magefiles returns those of the changed files that had the mage build tag.
func (t *trial) magefiles(ctx context.Context, changes []git.TreeChange) ([]string, error) {
	var sources, tagged []string
	for _, change := range changes {
		if change.Status != 'A' && path.Ext(change.Path) == ".go" && !protect.IsFixture(change.Path) {
			sources = append(sources, change.Path)
		}
	}
	for _, batch := range proc.Batches(sources, proc.BatchBytes) {
		search := []string{"--literal-pathspecs", "grep", "-lzE", "--no-color", `^// ?(go:|\+)build (.* )?mage( |$)`, t.entry.Base, "--"}
		found, err := t.Repo.Paths(ctx, append(search, batch...)...)
		if err != nil && proc.ExitCode(err) != 1 {
			return nil, err
		}
		for _, hit := range found {
			tagged = append(tagged, strings.TrimPrefix(hit, t.entry.Base+":"))
		}
	}
	return tagged, nil
}

// Licence returns the text of a story without its verification, since a command
// that names a test asks for it to pass, and not for it to go.
func Licence(story *plan.Story) string {
	text := story.Text
	for _, script := range story.Verify {
		for line := range strings.Lines(script) {
			if line = strings.TrimSpace(line); len(strings.Fields(line)) > 1 || strings.Contains(line, "/") {
				text = strings.ReplaceAll(text, line, " ")
			}
		}
	}
	for _, file := range story.Files {
		text += "\n" + file.Path
	}
	return text
}

// names reports whether the job's licence has a file's path or its last
// element, or a test's name, as a whole word.
func (w *worker) names(name string) bool {
	text := strings.ReplaceAll(w.job.Licence, "./", " ")
	return name != "" && (hasWord(text, name) || hasWord(text, path.Base(name)))
}

func hasWord(text, word string) bool {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' }
	for from := 0; ; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			return false
		}
		at += from
		left, _ := utf8.DecodeLastRuneInString(text[:at])
		right, _ := utf8.DecodeRuneInString(strings.TrimPrefix(text[at+len(word):], "."))
		if !inWord(left) && left != '/' && left != '.' && !inWord(right) {
			return true
		}
		from = at + 1
	}
}
