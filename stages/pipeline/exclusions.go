package pipeline

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/glob"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/internal/project"
	"github.com/sluice/sluice/receipts"
	"github.com/sluice/sluice/stages/check"
)

// Exclusion is a value for a check's exclude key.
type Exclusion struct {
	Check   string   `json:"check"`
	Exclude []string `json:"exclude"`
}

// redChecks is a first run that did not pass.
type redChecks struct {
	root   string
	files  []string // sorted
	cfg    *config.Config
	result *check.Result
}

// propose turns a red row into a warning that offers a way around it.
func (r redChecks) propose(ctx context.Context, row checklist.Row) (checklist.Result, Exclusion) {
	c := r.cfg.Checks[slices.IndexFunc(r.cfg.Checks, func(c config.Check) bool { return c.ID == row.ID })]
	exclusion := Exclusion{Check: c.ID}
	if row.State == checklist.Failed && row.Kind == "" {
		if culprits := r.culprits(c); len(culprits) > 0 {
			exclusion.Exclude = slices.Concat(c.Exclude, culprits)
		}
	}
	steps := []string{row.Fix.ByHand}
	if row.Fix.Command != "" {
		steps = []string{"Run `" + row.Fix.Command + "`."}
	}
	if setup := r.cfg.Sprint.Setup; setup != "" && c.Use == "" && strings.Contains(row.Detail, "not found") {
		steps = append(steps, "If the dependencies are not installed yet, run `"+setup+"`, then `"+checklist.Command(ctx, "check:full")+"`.")
	}
	if exclusion.Exclude == nil {
		steps = append(steps, fmt.Sprintf("To go without it for now, take the check %q out of %s, and out of any needs there.", c.ID, config.FileName))
	} else {
		steps = append(steps, fmt.Sprintf("To leave out what is red for now, put this in the check %q in %s:", c.ID, config.FileName),
			project.Assignment("exclude", exclusion.Exclude))
	}
	result := warned(row.Detail, byHand(strings.TrimSpace(strings.Join(steps, "\n"))))
	result.Kind = "already-red"
	return result, exclusion
}

// culprits returns patterns for the files or packages on which a built-in failed.
// It reads the log, since a report has only the first few findings.
func (r redChecks) culprits(c config.Check) []string {
	modules := r.modules()
	var patterns []string
	r.eachLine(c.ID, func(line string) {
		file, _, _ := strings.Cut(strings.TrimPrefix(line, "vet: "), ".go:")
		file += ".go"
		switch fields := strings.Fields(line); {
		case c.Use == config.Gofmt && r.has(file):
			patterns = append(patterns, glob.Quote(file))
		case c.Use == config.Govet:
			for dir := range modules {
				if name := path.Join(dir, file); r.has(name) {
					patterns = append(patterns, packagePattern(path.Dir(name)))
				}
			}
		case c.Use == config.Gotest && strings.HasPrefix(line, "FAIL\t") && len(fields) > 1:
			if dir, ok := folderOf(fields[1], modules); ok {
				patterns = append(patterns, packagePattern(dir))
			}
		}
	})
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

func packagePattern(dir string) string { return path.Join(glob.Quote(dir), "*.go") }

func (r redChecks) has(file string) bool {
	_, found := slices.BinarySearch(r.files, file)
	return found
}

// modules returns each Go module's path by its folder.
func (r redChecks) modules() map[string]string {
	paths := map[string]string{}
	for _, file := range r.files {
		if !gotool.IsModuleFile(file) {
			continue
		}
		if module := readModule(filepath.Join(r.root, path.Dir(file))); module != nil && module.Module != nil {
			paths[path.Dir(file)] = module.Module.Mod.Path
		}
	}
	return paths
}

// folderOf finds a package in the module whose path is the longest start of its own.
func folderOf(importPath string, modules map[string]string) (folder string, ok bool) {
	longest := 0
	for dir, module := range modules {
		if rest, within := strings.CutPrefix(importPath+"/", module+"/"); within && len(module) > longest {
			folder, longest = path.Join(dir, rest), len(module)
		}
	}
	return folder, longest > 0
}

// eachLine reads the log of a check, where the run left one.
func (r redChecks) eachLine(id string, visit func(line string)) {
	var receipt receipts.Receipt
	text, _ := os.ReadFile(r.result.Receipt)
	_ = json.Unmarshal(text, &receipt)
	i := slices.IndexFunc(receipt.Checks, func(c receipts.CheckRecord) bool { return c.ID == id })
	if i < 0 {
		return
	}
	log, err := os.Open(receipt.Checks[i].LogPath)
	if err != nil {
		return
	}
	defer log.Close()
	lines := proc.Lines(func(line []byte) { visit(string(line)) })
	defer lines.Close()
	_, _ = io.Copy(lines, log)
}
