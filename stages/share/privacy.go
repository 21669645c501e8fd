package share

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/glob"
	"github.com/sluice/sluice/receipts"
)

// privacy decides how far a pass may go.
type privacy struct {
	root      string
	tree      *receipts.Tree
	homes     []string // as it is set, and with its links resolved
	variables []string // patterns for what the user has declared public
	files     glob.Set
}

func (x *exchange) newPrivacy(tree *receipts.Tree) *privacy {
	p := &privacy{root: x.repo.Root, tree: tree, variables: x.settings.values["sluice.publicenv"], files: x.settings.values["sluice.publicfile"]}
	if home, _ := os.UserHomeDir(); len(home) > 1 {
		p.homes = append(p.homes, home)
		if resolved, err := filepath.EvalSymlinks(home); err == nil {
			p.homes = append(p.homes, resolved)
		}
	}
	return p
}

// secrets returns the names of what could be guessed from a pass.
func (p *privacy) secrets(o receipts.Outcome) []string {
	var names []string
	for _, input := range o.Origin.Private {
		if !p.isPublic(input) {
			names = append(names, input.Name)
		}
	}
	return names
}

func (p *privacy) isPublic(input receipts.Input) bool {
	if variable, ok := strings.CutPrefix(input.Name, "$"); ok && input.Digest == (receipts.Digest{}) {
		return slices.ContainsFunc(p.variables, func(pattern string) bool {
			matches, _ := path.Match(pattern, variable)
			return matches
		})
	}
	f, _ := p.tree.File(input.Name)
	return f.Tracked && f.Digest == input.Digest || slices.Contains(p.files, input.Name) || p.files.Match(input.Name)
}

// inHome returns what a pass has read by way of the user's home. Such a pass
// never travels: elsewhere the check would read another file.
func (p *privacy) inHome(o receipts.Outcome) []string {
	var names []string
	for _, observed := range o.Observed {
		// A name that climbs out of the tree but turns before it reaches the
		// home, as that of a module beside the tree does, moves with the tree.
		turn, rest := p.root, observed.Name
		for rest == ".." || strings.HasPrefix(rest, "../") {
			turn, rest = filepath.Dir(turn), strings.TrimPrefix(rest[len(".."):], "/")
		}
		abs := filepath.Join(turn, rest)
		if filepath.IsAbs(rest) {
			turn, abs = "/", rest
		}
		if turn != p.root && slices.ContainsFunc(p.homes, func(home string) bool { return isWithin(abs, home) && isWithin(home, turn) }) {
			names = append(names, abs)
		}
	}
	return names
}

func isWithin(path, dir string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
