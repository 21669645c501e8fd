package plan

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/sluice/sluice/internal/atomicfile"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/phrase"
)

// ErrStoryGone is in the error of [Plan.Mark] where the file no longer has the
// story, under the same id and title.
var ErrStoryGone = errors.New("no longer has the story")

// Mark sets or clears a story's done mark in the copy of [Plan.MarkFile] under
// root, which is the user's tree or a worktree, and reports whether the file
// changed. It reads the file afresh and changes no other byte. It does nothing
// where the format has no marks, or the mark is already so.
//
// The error wraps [io/fs.ErrNotExist] where root has no such file.
func (p *Plan) Mark(root, id string, done bool) (changed bool, err error) {
	story := p.Story(id)
	if story == nil {
		return false, p.unknownStory(id)
	}
	if p.MarkFile == "" {
		return false, nil
	}
	return rewrite(root, p.MarkFile, func(src *source) ([]edit, error) { return p.markEdits(src, story, done) })
}

func (p *Plan) markEdits(src *source, story *Story, done bool) ([]edit, error) {
	switch p.Format {
	case PRD:
		return prdMarkEdits(src, story, done)
	case Ridgeline:
		return ridgelineMarkEdits(src, story, done)
	case BMADRalph:
		return bmadMarkEdits(src, story, done)
	case SpecKit:
		return boxEdits(src, specKitStories, story, done)
	case Ralphex:
		return boxEdits(src, ralphexStories, story, done)
	case SprintMarkdown:
	}
	return nil, nil
}

// rewrite applies to a file the edits that change finds for it.
func rewrite(root, file string, change func(*source) ([]edit, error)) (changed bool, err error) {
	src, err := readSource(root, file)
	if err != nil {
		return false, err
	}
	edits, err := change(src)
	if err != nil {
		return false, err
	}
	after, err := src.edited(edits)
	if err != nil || after == src.raw {
		return false, err
	}
	target, err := filepath.EvalSymlinks(under(root, file)) // a link stays a link
	if err == nil {
		err = atomicfile.Write(target, []byte(after))
	}
	if err != nil {
		return false, fmt.Errorf("updating %s: %w", file, err)
	}
	return true, nil
}

func storyGone(src *source, story *Story) error {
	return fault.Usage("%s %w %s (%s)", src.path, ErrStoryGone, story.ID, story.Title).WithFix("Set its mark by hand, if it was only renamed.")
}

func (p *Plan) unknownStory(id string) error {
	return fault.Usage("%s has no story %q", p.Path, id).WithFix("Choose one of %s.", phrase.Abridge(idsOf(p.Stories), ", ", 20))
}
