package gotool

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Affected returns the module's own packages whose build or tests can be
// changed by the files, which are absolute and may have been deleted: the
// packages that hold them, and the importers of those. It also returns the
// files that it could place.
func (g *Graph) Affected(changed []string) (affected []*Package, placed []string) {
	manifests := g.Module.Manifests()
	byDir := map[string]*Package{}
	for _, p := range g.Packages {
		if !p.Standard && p.Dir != "" && p.Pinned() == "" {
			byDir[p.Dir] = p
		}
	}
	everything, lostPackage := false, false
	built, tested := map[*Package]bool{}, map[*Package]bool{}
	for _, file := range changed {
		found := slices.Contains(manifests, file)
		everything = everything || found
		if IsSource(file) && byDir[filepath.Dir(file)] == nil {
			lostPackage = true
		}
		nearest := true
		for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			p := byDir[dir]
			if p == nil {
				continue
			}
			rel := filepath.ToSlash(file[len(dir)+1:])
			switch {
			case p.embeds(rel), path.Dir(rel) == "." && IsSource(rel) && !strings.HasSuffix(rel, "_test.go"):
				built[p], found = true, true
			case nearest && (!IsSource(rel) || path.Dir(rel) == "." || Skipped(rel) || g.Ignored(file)):
				tested[p], found = true, true // a test file, or what may be a fixture
			}
			nearest = false
		}
		if found {
			placed = append(placed, file)
		}
	}
	// A package that is gone is known only by the error in those that import it.
	touched := func(p *Package) bool { return built[p] || lostPackage && p.Error != nil }
	for _, p := range g.Own {
		if everything || tested[p] || slices.ContainsFunc(g.Closure(p), touched) {
			affected = append(affected, p)
		}
	}
	return affected, placed
}

// embeds reports whether a go:embed line names rel, or a folder above it.
func (p *Package) embeds(rel string) bool {
	for _, pattern := range p.Embeds() {
		for name := rel; name != "."; name = path.Dir(name) {
			if ok, _ := path.Match(pattern, name); ok {
				return true
			}
		}
	}
	return false
}
