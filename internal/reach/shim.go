package reach

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/sluice/sluice/internal/gotool"
)

// goShim stands first on the tests' PATH, as go. A test that builds a program
// depends on that program's source, and this is how Sluice learns which it is.
// Each call leaves its folder and arguments, and each build its graph of actions.
const goShim = `#!/bin/sh
real="${0%/*}/../goroot/bin/go"
[ -d "$` + processVar + `" ] || exec "$real" "$@"
call="$` + processVar + `/go-$$"
printf '%s\0' "$PWD" "$@" >"$call.args"
export GOTMPDIR="${GOTMPDIR:-$` + processVar + `}"
case "$1 $2" in
*" -C"* | *" --C"*) ;;
"build "* | "run "* | "test "* | "install "*)
	verb=$1
	shift
	exec "$real" "$verb" "-debug-actiongraph=$call.graph" "$@"
	;;
esac
exec "$real" "$@"
`

func (w *workshop) shim() string { return filepath.Join(w.dir, "bin", "go") }

func (w *workshop) writeShim(goroot string) error {
	if err := os.Mkdir(filepath.Dir(w.shim()), 0o700); err != nil {
		return err
	}
	if err := os.Symlink(goroot, filepath.Join(w.dir, "goroot")); err != nil {
		return err
	}
	return os.WriteFile(w.shim(), []byte(goShim), 0o700)
}

// goCalls is what a process had the go command do.
type goCalls struct {
	count   int
	built   []string        // import paths, of packages that can be edited
	files   map[string]bool // source of no package in the graph
	unknown bool            // one may have read any source
}

// goCallsIn reads what the shim left in a process's folder.
func (e *Edit) goCallsIn(dir string) (calls goCalls) {
	calls.files = map[string]bool{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		call, ok := strings.CutSuffix(filepath.Join(dir, entry.Name()), ".args")
		if !ok {
			continue
		}
		calls.count++
		text, _ := os.ReadFile(call + ".args")
		words := append(strings.Split(string(text), "\x00"), "", "")
		if readsNoSource(words[1], words[2]) {
			continue
		}
		for _, word := range words[1:] {
			if filepath.Ext(word) == ".go" && filepath.IsAbs(word) {
				calls.files[word] = true
			} else if filepath.Ext(word) == ".go" {
				calls.files[filepath.Join(words[0], word)] = true
			}
		}
		var actions []struct{ Package string }
		if graph, _ := os.ReadFile(call + ".graph"); json.Unmarshal(graph, &actions) != nil {
			calls.unknown = true
		}
		for _, action := range actions {
			e.noteBuilt(&calls, action.Package)
		}
	}
	return calls
}

func readsNoSource(verb, next string) bool {
	return verb == "env" || verb == "version" || verb == "help" ||
		verb == "tool" && (next == "nm" || next == "objdump" || next == "test2json" || next == "buildid")
}

func (e *Edit) noteBuilt(calls *goCalls, importPath string) {
	if p := e.graph.Packages[importPath]; p != nil {
		if !p.Standard && p.Pinned() == "" {
			calls.built = append(calls.built, importPath)
		}
		return
	}
	// The graph lacks tests, and what lies in testdata or behind other build tags.
	tested := strings.TrimSuffix(strings.TrimSuffix(importPath, ".test"), "_test")
	if dir := e.folderOf(tested); dir != "" {
		entries, _ := os.ReadDir(dir)
		calls.files[dir] = true
		for _, entry := range entries {
			if gotool.IsSource(entry.Name()) {
				calls.files[filepath.Join(dir, entry.Name())] = true
			}
		}
	} else if tested != "command-line-arguments" && !exists(filepath.Join(e.settings["GOROOT"], "src", tested)) {
		calls.unknown = true
	}
}

// folderOf returns the folder of the module that an import path names, or "".
func (e *Edit) folderOf(importPath string) string {
	for _, p := range e.graph.Own {
		if p.Module != nil && strings.HasPrefix(importPath+"/", p.Module.Path+"/") {
			if dir := filepath.Join(p.Module.Dir, importPath[len(p.Module.Path):]); exists(dir) {
				return dir
			}
		}
	}
	return ""
}
