package check

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/receipts"
)

// scope is what the light tier looks at.
type scope struct {
	base    string   // the commit compared with; "" where everything counts as changed
	why     string   // why everything does
	changed []string // sorted paths from the root, deleted ones included
	covered map[string]bool
}

func (p *pipeline) scope(ctx context.Context) (*scope, error) {
	s := &scope{covered: map[string]bool{}}
	head, err := p.repo.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	switch s.base = head; {
	case head == "":
		s.why = "there is no commit yet"
	case p.Base != "":
		if s.base, err = p.mergeBase(ctx); err != nil {
			return nil, err
		} else if s.base == "" {
			s.why = "the history here has no merge base with " + p.Base
		}
	}
	var dirty []string
	if s.base != "" {
		if dirty, err = p.repo.Changed(ctx, s.base, head); err != nil {
			return nil, err
		}
	}
	// Git names a submodule, not what changed in it.
	submodules := slices.DeleteFunc(slices.Clone(dirty), func(name string) bool { return !p.tree.HasFolder(name) })
	s.changed = slices.DeleteFunc(dirty, func(name string) bool { return p.tree.HasFolder(name) || git.IsScratch(name) })
	for _, f := range p.tree.Files() {
		if s.base == "" || !f.Tracked || slices.ContainsFunc(submodules, func(dir string) bool { return isUnder(f.Path, dir) }) {
			s.changed = append(s.changed, f.Path)
		}
	}
	slices.Sort(s.changed)
	s.changed = slices.Compact(s.changed)
	return s, nil
}

// mergeBase returns "" where a shallow clone lacks it, or the histories never met.
func (p *pipeline) mergeBase(ctx context.Context) (string, error) {
	base, err := p.repo.Resolve(ctx, p.Base)
	if err != nil {
		return "", err
	}
	if base != "" {
		return p.repo.MergeBase(ctx, "HEAD", base)
	}
	if shallow, err := p.repo.Run(ctx, "rev-parse", "--is-shallow-repository"); err != nil || shallow == "true" {
		return "", err
	}
	return "", fault.Usage("-base names no commit: %q", p.Base).WithFix("Give a branch, tag or commit; `git fetch` brings a remote one.")
}

// seenBy returns the changed paths that are, or were, among a job's inputs.
func (s *scope) seenBy(j *job) []string {
	return slices.DeleteFunc(slices.Clone(s.changed), func(name string) bool {
		f, ok := j.tree.File(name)
		if !ok {
			f = receipts.File{Path: name, Tracked: true}
		}
		return !j.counts(f)
	})
}

// present returns those of names that have not been deleted.
func (j *job) present(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, ok := j.tree.File(name)
		return !ok
	})
}

// relativeTo returns a path from the root as an argument for a command in dir.
func relativeTo(dir, name string) string {
	if dir != "." {
		name = strings.TrimPrefix(name, dir+"/")
	}
	return asArgument(name)
}
