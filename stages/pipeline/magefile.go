package pipeline

import (
	"context"
	"errors"
	"fmt"
	"go/version"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/atomicfile"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/proc"
	sluice "github.com/sluice/sluice/internal/version"
)

// pluginGoVersion is the go line of Sluice's own go.mod. The go command raises
// to it the line of any module that requires Sluice.
const pluginGoVersion = "1.27.0"

const addReplace = "Run `go mod edit -replace " + sluice.Module + "=PATH` with the path of your clone of Sluice"

const magefileText = `//go:build mage

package main

import (
	//mage:import
	_ "` + sluice.Module + `/stages"
)
`

// mageSetup is what the root of a repository has of Mage and the plugin.
type mageSetup struct {
	root     string
	module   *modfile.File // nil where the root has no valid go.mod
	files    []string      // the magefiles
	importer string        // the one among them that imports Sluice
}

func findMageSetup(root string, files []string) mageSetup {
	m := mageSetup{root: root, module: readModule(root)}
	for _, file := range files {
		dir := path.Dir(file)
		if path.Ext(file) != ".go" || dir != "." && dir != "magefiles" {
			continue
		}
		text, _ := os.ReadFile(filepath.Join(root, file))
		if dir == "magefiles" || hasMageTag(string(text)) {
			m.files = append(m.files, file)
			if strings.Contains(string(text), `"`+sluice.Module+"/") {
				m.importer = file
			}
		}
	}
	return m
}

func readModule(dir string) *modfile.File {
	text, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil {
		return nil
	}
	module, _ := modfile.Parse("go.mod", text, nil)
	return module
}

func hasMageTag(source string) bool {
	for line := range strings.Lines(source) {
		if words := strings.Fields(line); len(words) > 0 && words[0] == "package" {
			break
		} else if strings.HasPrefix(line, "//go:build") || strings.HasPrefix(line, "// +build") {
			return slices.Contains(words, "mage")
		}
	}
	return false
}

func goLine(module *modfile.File) string {
	if module == nil || module.Go == nil {
		return "1.16" // what the go command assumes
	}
	return module.Go.Version
}

// knowsSluice reports whether the go command can find Sluice from go.mod alone.
func (m mageSetup) knowsSluice() bool {
	return m.module.Module != nil && m.module.Module.Mod.Path == sluice.Module ||
		slices.ContainsFunc(m.module.Require, func(r *modfile.Require) bool { return r.Mod.Path == sluice.Module }) ||
		slices.ContainsFunc(m.module.Replace, func(r *modfile.Replace) bool { return r.Old.Path == sluice.Module })
}

// addImport writes a magefile that imports the plugin, unless that would raise
// the go line or leave the module broken. It returns the files that it changed.
func (m mageSetup) addImport(ctx context.Context) (checklist.Result, []string) {
	const useBinary = " The sluice binary has the same targets, as in `sluice check:full`."
	switch {
	case m.importer != "":
		return passed(m.importer + " imports it already"), nil
	case m.module == nil:
		return skipped("binary", "there is no valid go.mod at the root."+useBinary), nil
	case version.Compare("go"+goLine(m.module), "go"+pluginGoVersion) < 0:
		return skipped("binary", fmt.Sprintf("the plugin would raise your go line from %s to %s.%s", goLine(m.module), pluginGoVersion, useBinary)), nil
	case !m.knowsSluice():
		result := skipped("binary", "go.mod does not say where Sluice is, so an import of it would break `go mod tidy`."+useBinary)
		result.Fix = byHand(addReplace + ", then pipeline:init again, to get the Mage targets.")
		return result, nil
	}

	if _, err := os.Stat(filepath.Join(m.root, "vendor", "modules.txt")); err == nil {
		result := skipped("binary", "the plugin would add its dependencies to your vendor folder."+useBinary)
		result.Fix = byHand("For the Mage targets, write this magefile.go, then run `go mod tidy` and `go mod vendor`:\n" + magefileText)
		return result, nil
	}

	file := m.newFile()
	if err := create(filepath.Join(m.root, file), magefileText); err != nil {
		return refused(err), nil
	}
	tidied, err := m.tidy(ctx)
	if err != nil {
		err = errors.Join(err, os.Remove(filepath.Join(m.root, file)))
		return warned("the plugin was not added: "+err.Error(), byHand("Get `go mod tidy` to work and run pipeline:init again, or go on with the sluice binary.")), nil
	}
	return passed(file), append([]string{file}, tidied...)
}

// newFile names a magefile that Mage will read along with those that are there.
func (m mageSetup) newFile() string {
	dir := "."
	if len(m.files) > 0 && !slices.ContainsFunc(m.files, func(file string) bool { return path.Dir(file) == "." }) {
		dir = "magefiles"
	}
	if _, err := os.Lstat(filepath.Join(m.root, dir, "magefile.go")); err != nil && len(m.files) == 0 {
		return "magefile.go"
	}
	return path.Join(dir, "magefile_sluice.go")
}

// tidy brings go.mod and go.sum in line with the new import. If that fails or
// raises the go line, it puts both back.
func (m mageSetup) tidy(ctx context.Context) (changed []string, err error) {
	before := map[string][]byte{}
	names := []string{"go.mod", "go.sum"}
	for _, name := range names {
		before[name], _ = os.ReadFile(filepath.Join(m.root, name))
	}
	checklist.Progress(ctx, "go mod tidy")
	_, err = proc.Output(ctx, gotool.Module{Root: m.root, Dir: "."}.Cmd("mod", "tidy"))
	if now := goLine(readModule(m.root)); err == nil && now != goLine(m.module) {
		err = fmt.Errorf("go mod tidy would change your go line from %s to %s", goLine(m.module), now)
	}
	undo := err != nil
	for _, name := range names {
		file := filepath.Join(m.root, name)
		switch after, _ := os.ReadFile(file); {
		case string(after) == string(before[name]):
		case !undo:
			changed = append(changed, name)
		case before[name] == nil:
			err = errors.Join(err, os.Remove(file))
		default:
			err = errors.Join(err, atomicfile.Write(file, before[name]))
		}
	}
	return changed, err
}
