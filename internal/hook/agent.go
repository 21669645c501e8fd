package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/atomicfile"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/jsondoc"
)

const (
	stopCommand = findBinary + `; "$sluice_bin" hook ` + Stop
	// stopMark is the end of stopCommand as it stands in JSON.
	stopMark    = `"$sluice_bin\" hook ` + Stop
	stopTimeout = 10 * time.Minute
)

// Agent is the hook that a coding agent calls when it is about to end its turn.
type Agent struct {
	Name string
	// Activate is what the user must do before the agent calls it, if anything.
	Activate string

	path, event string
	timeoutUnit time.Duration
}

// AgentHooks returns the stop hook of each agent that has one, in the settings
// of the project at root.
func AgentHooks(root string) []Agent {
	return []Agent{
		{Name: "claude", path: filepath.Join(root, ".claude", "settings.json"), event: "Stop", timeoutUnit: time.Second},
		{
			Name: "codex", path: filepath.Join(root, ".codex", "hooks.json"), event: "Stop", timeoutUnit: time.Second,
			Activate: "Type /hooks in Codex and trust the new hook. Until then Codex skips it without a word.",
		},
		{
			Name: "gemini", path: filepath.Join(root, ".gemini", "settings.json"), event: "AfterAgent", timeoutUnit: time.Millisecond,
			Activate: "Trust this folder when Gemini asks. It runs no hook of a folder that is not trusted.",
		},
	}
}

// Path is the agent's settings file.
func (a Agent) Path() string { return a.path }

// Installed reports whether the settings name the hook. It does not parse
// them, since some agents allow comments in theirs.
func (a Agent) Installed() (bool, error) {
	text, err := a.read()
	return strings.Contains(text, stopMark), err
}

// Install adds the hook after those that the event has, and changes no other byte.
func (a Agent) Install() (bool, error) {
	text, err := a.read()
	if err != nil || strings.Contains(text, stopMark) {
		return false, err
	}
	group := fmt.Sprintf(`{"hooks": [{"type": "command", "command": %s, "timeout": %d}]}`,
		jsondoc.Quote(stopCommand), stopTimeout/a.timeoutUnit)
	event := fmt.Sprintf(`%q: [%s]`, a.event, group)
	hooks := `"hooks": {` + event + `}`
	if strings.TrimSpace(text) == "" {
		var fresh bytes.Buffer
		err := json.Indent(&fresh, []byte("{"+hooks+"}\n"), "", "  ")
		return true, cmp.Or(err, a.write(fresh.String()))
	}

	source, path, err := a.parse(text)
	if err != nil {
		return false, fault.Usage("%w", err).WithFix("Add this to hooks.%s by hand: %s", a.event, group)
	}
	missing := []string{hooks, event, group}[len(path)-1]
	return true, a.write(apply(text, source, path[len(path)-1].Append(source, missing)))
}

// Remove takes the hook out, along with whatever that would leave empty.
func (a Agent) Remove() (bool, error) {
	text, err := a.read()
	if err != nil || !strings.Contains(text, stopMark) {
		return false, err
	}
	source, path, err := a.parse(text)
	if err != nil {
		return false, fault.Usage("%w", err).WithFix("Remove Sluice's entry from hooks.%s by hand.", a.event)
	}
	edit, whole := removal(source, path[0], 0)
	if info, err := os.Lstat(a.path); whole && err == nil && info.Mode().IsRegular() {
		err := os.Remove(a.path)
		_ = os.Remove(filepath.Dir(a.path)) // only an empty folder goes
		return true, err
	}
	return true, a.write(apply(text, source, edit))
}

// commandDepth is that of a command in the settings: hooks, event, group, hooks, command.
const commandDepth = 5

// removal returns the edit that takes the hook out of v, and whether v holds nothing else.
func removal(source string, v jsondoc.Value, depth int) (edit jsondoc.Edit, whole bool) {
	i := slices.IndexFunc(v.Items, func(item jsondoc.Value) bool { return strings.Contains(source[item.Start:item.End], stopMark) })
	if depth == commandDepth || i < 0 {
		return edit, true
	}
	if edit, whole = removal(source, v.Items[i], depth+1); !whole {
		return edit, false
	}
	return v.Remove(i), len(v.Items) == 1
}

// parse returns text less any byte order mark, and the values on the way to
// the event's list, as far as they exist.
func (a Agent) parse(text string) (source string, path []jsondoc.Value, err error) {
	source = strings.TrimPrefix(text, "\ufeff")
	settings, err := jsondoc.Parse(source)
	if err != nil {
		return "", nil, fmt.Errorf("%s is not plain JSON: %w", a.path, err)
	}
	hooks := settings.Get("hooks")
	kinds := []jsondoc.Kind{jsondoc.Object, jsondoc.Object, jsondoc.Array}
	for i, v := range []jsondoc.Value{settings, hooks, hooks.Get(a.event)} {
		if !v.Exists() {
			break
		}
		if v.Kind != kinds[i] {
			return "", nil, fmt.Errorf("in %s, hooks.%s is not a list within objects", a.path, a.event)
		}
		path = append(path, v)
	}
	return source, path, nil
}

// apply makes an edit to source, which is the end of text.
func apply(text, source string, edit jsondoc.Edit) string {
	return text[:len(text)-len(source)] + source[:edit.Start] + edit.Text + source[edit.End:]
}

func (a Agent) read() (string, error) {
	text, err := os.ReadFile(a.path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(text), err
}

// write keeps a link to the settings a link.
func (a Agent) write(text string) error {
	target, _ := filepath.EvalSymlinks(a.path)
	return atomicfile.Write(cmp.Or(target, a.path), []byte(text))
}
