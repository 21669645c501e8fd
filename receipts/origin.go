package receipts

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Origin is what another machine would have to know of a pass. A pass that has
// none stays where it is.
type Origin struct {
	Check string `json:"check"`
	// Private is what went into the pass's digests that a reader of the
	// repository cannot know, and so could try to guess from them. Variables are
	// named "$NAME". Only a file that may yet be committed has its digest here.
	Private []Input `json:"private,omitempty"`

	Remote  string `json:"remote,omitempty"`  // where it was pulled from
	Signer  string `json:"signer,omitempty"`  // who vouched for it there
	Derived bool   `json:"derived,omitempty"` // made here, but from pulled passes
}

// IsOwn reports whether all that the pass stands for ran on this machine.
func (o *Origin) IsOwn() bool { return o != nil && o.Remote == "" && !o.Derived }

// Private returns the files that counts accepts and git does not track, and
// what tracked links lead to beyond the tracked files.
func (t *Tree) Private(counts func(File) bool) []Input {
	var private []Input
	for _, f := range t.files {
		if (!f.Tracked || f.link) && counts(f) {
			private = append(private, t.privateFile(f.Path)...)
		}
	}
	return private
}

// PrivateIn returns what a probe's name and its answer tell of files that git
// does not track. A program from PATH, or a file of the system, is no secret.
func (t *Tree) PrivateIn(p Probe) []Input {
	var private []Input
	if p.Name != "" && !filepath.IsLocal(p.Name) {
		private = t.privateFile(p.Name)
	}
	reading, _ := t.Read(p) // a pass is stored only if it could be read
	for _, input := range reading.Inputs {
		name := input.Name
		if p.Kind == ProbeStat && input.Digest == noContent(kindFolder) {
			continue // it tells no more than the probe's name does
		}
		if p.Kind == ProbeProgram {
			if name = strings.TrimPrefix(name, "tool "); !strings.Contains(name, "/") {
				continue
			}
		}
		private = append(private, t.privateFile(path.Clean(name))...)
	}
	return slices.Compact(private)
}

func (t *Tree) privateFile(name string) []Input {
	f, listed := t.File(name)
	switch {
	case t.HasFolder(name), isInstalled(name):
		return nil
	case !listed:
		return []Input{{Name: t.ignoredRoot(name)}}
	}
	var private []Input
	if !f.Tracked {
		private = append(private, Input{f.Path, f.Digest})
	}
	if !f.link {
		return private
	}
	if target, err := filepath.EvalSymlinks(t.abs(name)); err == nil && !IsSystemPath(target) && !isInstalled(target) && t.Name(target) != name {
		private = append(private, t.privateFile(t.Name(target))...)
	}
	return private
}

// ignoredRoot lets an ignored folder stand for all that is in it.
func (t *Tree) ignoredRoot(name string) string {
	for filepath.IsLocal(name) && !t.HasFolder(path.Dir(name)) {
		name = path.Dir(name)
	}
	return name
}

func isInstalled(abs string) bool {
	if home, _ := os.UserHomeDir(); len(home) > 1 && isWithin(abs, filepath.Clean(home)) {
		return false // FreeBSD keeps homes under /usr
	}
	return slices.ContainsFunc([]string{"/usr", "/bin", "/sbin", "/lib"}, func(dir string) bool { return isWithin(abs, dir) })
}
