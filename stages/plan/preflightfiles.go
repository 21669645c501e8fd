package plan

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/sluice/sluice/internal/markdown"
	"github.com/sluice/sluice/internal/phrase"
)

// makers remembers, for each path, how early a story may bring it into being.
type makers map[string]earliest

// earliest is the lowest position in the plan, and the lowest depth, of a maker.
type earliest struct{ position, depth int }

func (m makers) add(file string, position, depth int) {
	for ; file != "." && file != "/"; file = path.Dir(file) { // a file makes its folders
		known, found := m[file]
		if found && known.position <= position && known.depth <= depth {
			return
		}
		if !found {
			known = earliest{position, depth}
		}
		m[file] = earliest{min(known.position, position), min(known.depth, depth)}
	}
}

func (m makers) before(file string, position, depth int) bool {
	known, found := m[file]
	return found && (known.position < position || known.depth < depth)
}

func (in *inspection) checkFiles(context.Context) outcome {
	made := makers{}
	// What a merged story made is in the tree, or is truly missing.
	note := func(s *Story, position, depth int) {
		for _, file := range s.Files {
			if file.Action != Modify && !in.merged.Has(s.ID) {
				made.add(file.Path, position, depth)
			}
		}
	}
	for _, earlier := range in.Sprint.Earlier {
		for _, s := range earlier.Stories {
			note(s, -1, 0)
		}
	}
	for i, s := range in.Sprint.Stories {
		note(s, i, s.depth)
	}

	missing := newRollUp(Blocker, "Files to be modified do not exist", "Correct the paths, or have an earlier story create the files. A sprint sees only what is committed.")
	present := newRollUp(Warning, "Files to be created exist already", "Say \"modify\" in the plan, or see whether the work is already done.")
	claims := 0
	judge := func(file File, who, location string, madeEarlier bool) {
		if file.Action == Touch || strings.ContainsAny(file.Path, "*{<") || !filepath.IsLocal(filepath.FromSlash(file.Path)) {
			return
		}
		claims++
		info, err := os.Lstat(under(in.Tree, file.Path))
		switch {
		case file.Action == Modify && err != nil && !madeEarlier:
			missing.add(location, fmt.Sprintf("%s: %s modifies %s", location, who, file.Path), file.Path)
		case file.Action == Create && err == nil && !info.IsDir():
			present.add(location, fmt.Sprintf("%s: %s creates %s", location, who, file.Path), file.Path)
		}
	}
	for i, s := range in.Sprint.Stories {
		if in.done.Has(s.ID) {
			continue
		}
		for _, file := range s.Files {
			judge(file, s.ID, s.location(), made.before(file.Path, i, s.depth))
		}
	}
	// A spec speaks of the repository as it was before the first story.
	if spec := in.documents().spec; spec != "" && len(in.openStories()) == len(in.Sprint.Stories) {
		_, doc, err := readMarkdown(in.repo.Root, spec)
		for i := 0; err == nil && i < len(doc.Blocks); i++ {
			for _, file := range specClaims(doc.Blocks[i]) {
				_, madeEarlier := made[file.Path]
				judge(file, "the spec", fmt.Sprintf("%s:%d", spec, doc.Blocks[i].Line), madeEarlier)
				if file.Action == Create {
					made.add(file.Path, 0, 0)
				}
			}
		}
	}
	o := outcome{checked: phrase.Count(claims, "claim") + " about files"}
	o.addAll(missing, present)
	return o
}

// specClaims reads a bullet with a backticked path, a dash and a verb.
func specClaims(b markdown.Block) []File {
	before, code, after, found := markdown.Code(b.Text)
	isPath := looksLikePath(code) || strings.Contains(code, "/") && !strings.ContainsAny(code, " @:")
	if b.Kind != markdown.Item || !found || before != "" || !isPath || strings.IndexAny(strings.TrimSpace(after), "-–—") != 0 {
		return nil
	}
	return fileClaims(b.Text)
}
