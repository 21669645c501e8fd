package bench

import (
	"context"
	"fmt"
	"path/filepath"
)

const (
	emptyMagefile = "//go:build mage\n\npackage main\n\nfunc Nothing() {}\n"
	// leastPlugin imports what Mage's generated code does in any case.
	leastPlugin = "package plugin\n\nimport _ \"fmt\"\n\nfunc Nothing() {}\n"
)

func magefileImporting(path string) string {
	return fmt.Sprintf("//go:build mage\n\npackage main\n\nimport (\n\t//mage:import\n\t_ %q\n)\n", path)
}

// waysIn times an answer from a receipt through Mage and through the binary.
func (s *session) waysIn(ctx context.Context) error {
	empty, err := s.project(ctx, "empty", map[string]string{"go.mod": "module empty\n\ngo 1.27\n", "magefile.go": emptyMagefile})
	if err != nil {
		return err
	}
	least, err := s.project(ctx, "least", map[string]string{
		"go.mod": "module least\n\ngo 1.27\n", "magefile.go": magefileImporting("least/plugin"), "plugin/plugin.go": leastPlugin,
	})
	if err != nil {
		return err
	}
	files := wholeTreeCheck()
	files["magefile.go"] = magefileImporting("github.com/sluice/sluice/stages")
	files["go.mod"] = fmt.Sprintf("module user\n\ngo 1.27\n\nreplace github.com/sluice/sluice => %q\n", s.source)
	user, err := s.tree(ctx, "user", 500, files)
	if err != nil {
		return err
	}
	if err := s.do(ctx, user, "go", "mod", "tidy"); err != nil {
		return err
	}
	cache := []string{"MAGEFILE_CACHE=" + filepath.Join(s.scratch, "mage-cache")}
	t, err := race(ctx, s.runs(21),
		contender{dir: empty, args: []string{s.mage, "nothing"}, env: cache},
		contender{dir: least, args: []string{s.mage, "nothing"}, env: cache},
		contender{dir: user, args: []string{s.mage, "check:full"}, env: cache},
		contender{dir: user, args: []string{s.mage, "check:full"}, env: append(cache, "MAGEFILE_HASHFAST=1")},
		contender{dir: user, args: []string{s.sluice, "check:full"}},
	)
	if err != nil {
		return err
	}
	s.heading("The ways in, nothing changed in 500 files", "Command", "Time", "÷ empty magefile")
	for i, name := range []string{
		"`mage`, an empty magefile's target", "`mage`, an empty target from an imported package",
		"`mage check:full`", "the same with `MAGEFILE_HASHFAST=1`", "`sluice check:full`",
	} {
		s.row(name, t[i].String(), fmt.Sprintf("%.2fx", t[i].median.Seconds()/t[0].median.Seconds()))
	}
	return nil
}
