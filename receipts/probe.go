package receipts

import (
	"bufio"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/glob"
)

// ProbeKind says what a [Probe] looks at.
type ProbeKind string

// The kinds of probe. Links are followed.
const (
	ProbeStat    ProbeKind = "stat"    // a file's content, or that it is a folder; and a link's own text
	ProbeRead    ProbeKind = "read"    // a file's content, or a folder's entries
	ProbeFolder  ProbeKind = "folder"  // only whether it is a folder
	ProbeGlob    ProbeKind = "glob"    // all in and under what Pattern matches in the folder Name
	ProbeProgram ProbeKind = "program" // the program that PATH gives for Name, with its interpreter
	ProbeIgnored ProbeKind = "ignored" // the ignored files that match Pattern, or all of them and their folders
	ProbeListed  ProbeKind = "listed"  // the files of the tree that match Pattern
	ProbeEmpty   ProbeKind = "empty"   // the folders that match Pattern and hold no file of the tree
)

// Probe is a question about the disk that a key does not answer.
type Probe struct {
	Kind    ProbeKind `json:"kind"`
	Name    string    `json:"name,omitempty"` // a path as [Tree.Name] gives it, or absolute
	Pattern string    `json:"pattern,omitempty"`
	Except  []string  `json:"except,omitempty"` // patterns of ignored files or empty folders that do not count
}

func (p Probe) id() string {
	return strings.Join(append([]string{string(p.Kind), p.Name, p.Pattern}, p.Except...), "\x00")
}

// Reading is the answer to a probe.
type Reading struct {
	Inputs  []Input
	changed []int64 // for each input, when it last did; 0 if that does not show
}

// Digest sums the reading up.
func (r Reading) Digest() Digest { return Key(r.Inputs) }

// Split parts the inputs into those that have changed since a moment, and the others.
func (r Reading) Split(moment time.Time) (touched, untouched []Input) {
	for i, input := range r.Inputs {
		if r.changed[i] >= moment.UnixNano() {
			touched = append(touched, input)
		} else {
			untouched = append(untouched, input)
		}
	}
	return touched, untouched
}

// Read answers a probe. A tree gives the same answer each time.
func (t *Tree) Read(p Probe) (Reading, error) {
	id := p.id()
	t.mu.Lock()
	read := t.probed[id]
	if read == nil {
		read = sync.OnceValues(func() (Reading, error) {
			found := finder{tree: t}
			err := found.answer(p)
			return found.Reading, err
		})
		t.probed[id] = read
	}
	t.mu.Unlock()
	return read()
}

// finder gathers a reading.
type finder struct {
	Reading
	tree *Tree
}

func (f *finder) answer(p Probe) error {
	switch abs := f.tree.abs(p.Name); p.Kind {
	case ProbeStat:
		return f.addStatus(abs, p.Name)
	case ProbeRead:
		if stat(abs).kind == kindFolder {
			f.addEntries(abs, p.Name)
			return nil
		}
		return f.addFile(abs, p.Name)
	case ProbeFolder:
		if stat(abs).kind != kindFolder {
			return nil
		}
		return f.addFile(abs, p.Name)
	case ProbeGlob:
		matches, _ := doublestar.Glob(os.DirFS(abs), p.Pattern, doublestar.WithNoFollow())
		for _, match := range matches {
			if path.Base(match) == ".git" || git.IsScratch(match) {
				continue
			}
			if err := f.addAll(filepath.Join(abs, match), path.Join(p.Name, match)); err != nil {
				return err
			}
		}
		return nil
	case ProbeProgram:
		return f.addProgram(p.Name)
	case ProbeIgnored:
		return f.addIgnored(p)
	case ProbeEmpty:
		f.addEmptyFolders(p)
		return nil
	case ProbeListed:
		for _, file := range f.tree.files {
			if glob.Match(p.Pattern, file.Path) {
				f.add(file.Path, file.Digest, 0)
			}
		}
		return nil
	}
	return fmt.Errorf("unknown kind of probe %q", p.Kind)
}

func (f *finder) add(name string, digest Digest, changed int64) {
	f.Inputs, f.changed = append(f.Inputs, Input{name, digest}), append(f.changed, changed)
}

// addFile adds nothing for what does not exist.
func (f *finder) addFile(abs, name string) error {
	st := stat(abs)
	switch {
	case st.kind == kindAbsent:
	case st.regular():
		known, ok := f.tree.File(name)
		if !ok || !known.settled || known.stamp != st.stamp {
			var err error
			if known.Digest, err = f.tree.beyond.hash(abs, st); err != nil {
				return fmt.Errorf("reading %s: %w", name, err)
			}
		}
		f.add(name, known.Digest, st.changed)
	default:
		f.add(name, noContent(st.kind), 0)
	}
	return nil
}

// addStatus is addFile for a caller that may have asked about a link itself, as
// Lstat and EvalSymlinks do.
func (f *finder) addStatus(abs, name string) error {
	text, err := os.Readlink(abs)
	if err != nil {
		return f.addFile(abs, name)
	}
	target := finder{tree: f.tree}
	err = target.addFile(abs, name)
	f.add(name, Sum("link", text, target.Digest().String()), slices.Max(append(target.changed, lstat(abs).changed)))
	return err
}

func noContent(kind fileKind) Digest { return Sum("no content", string(kind)) }

func (f *finder) addEntries(abs, name string) {
	entries, _ := os.ReadDir(abs)
	f.add(name, noContent(kindFolder), 0)
	for _, entry := range entries {
		switch child := path.Join(name, entry.Name()); {
		case entry.Name() == ".git" || git.IsScratch(child):
		case entry.Type() == fs.ModeSymlink: // whoever walks a folder may read its links unseen
			text, _ := os.Readlink(filepath.Join(abs, entry.Name()))
			f.add(child, Sum("link", text), 0)
		default:
			f.add(child, Sum("entry", entry.Type().String()), 0)
		}
	}
}

// addAll adds a file, or all the files under a folder.
func (f *finder) addAll(abs, name string) error {
	if stat(abs).kind != kindFolder {
		return f.addFile(abs, name)
	}
	return walk(abs, name, func(string) bool { return true }, f.addFile)
}

func (f *finder) addProgram(name string) error {
	abs := f.tree.abs(name)
	if !strings.Contains(name, "/") {
		abs, _ = exec.LookPath(name)
	}
	if err := f.addFile(abs, "tool "+name); err != nil {
		return err
	}
	known := func(name string) bool {
		return slices.ContainsFunc(f.Inputs, func(i Input) bool { return i.Name == "tool "+name })
	}
	if interpreter := interpreterOf(abs); interpreter != "" && !known(interpreter) {
		return f.addProgram(interpreter)
	}
	return nil
}

// interpreterOf reads a script's #! line. The shell counts no more there than
// it does for the check's own command.
func interpreterOf(abs string) string {
	if stat(abs).kind != kindExecutable {
		return ""
	}
	file, err := os.Open(abs)
	if err != nil {
		return ""
	}
	defer file.Close()
	first, _, _ := bufio.NewReaderSize(file, 256).ReadLine()
	line, ok := strings.CutPrefix(string(first), "#!")
	if !ok {
		return ""
	}
	for word := range strings.FieldsSeq(line) {
		switch base := path.Base(word); {
		case base == "sh", base == "bash":
			return ""
		case base != "env" && !strings.HasPrefix(word, "-") && !strings.Contains(word, "="):
			return word
		}
	}
	return ""
}
