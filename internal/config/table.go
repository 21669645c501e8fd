package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// table is the top of the file, [agent] and its like, or one [[check]].
type table struct {
	doc     *document
	name    string // "" for the top
	values  map[string]any
	earlier []map[string]any // the tables of this name that come before it
}

// keysOf returns the keys that a table may have.
func keysOf(name string) []string {
	agent := []string{"use", "command", "models", "timeout", "idle_timeout"}
	switch name {
	case "check":
		return []string{
			"id", "use", "args", "exclude", "run", "light", "dir", "inputs", "writes",
			"git", "env", "tools", "needs", "timeout", "fix", "retry_on", "reuse",
		}
	case "agent":
		return agent
	case "review":
		return append(agent, "enabled")
	case "sprint":
		return []string{"attempts", "max_attempts", "budget_usd", "setup", "protect", "context", "notify", "hooks", "merge"}
	default:
		return []string{"plan", "check", "agent", "review", "sprint"}
	}
}

func place(name string) string {
	switch name {
	case "":
		return "at the top of the file"
	case "check":
		return "in [[check]]"
	default:
		return "in [" + name + "]"
	}
}

func (t table) has(key string) bool { return t.values[key] != nil }

// fail records a problem with key, or with the whole table if key is "".
func (t table) fail(key, fix, format string, args ...any) {
	if t.doc.err == nil {
		t.doc.err = errorAt(t.line(key), fix, fmt.Sprintf(format, args...))
	}
}

// line returns the line of key or, where t lacks it, of the table.
func (t table) line(key string) int {
	switch {
	case t.name == "":
		return t.doc.line(toml.Key{key}, 0)
	case !t.has(key):
		return t.doc.line(toml.Key{t.name}, len(t.earlier))
	}
	nth := 0
	for _, values := range t.earlier {
		if values[key] != nil {
			nth++
		}
	}
	return t.doc.line(toml.Key{t.name, key}, nth)
}

func (t table) rejectUnknownKeys() {
	valid := keysOf(t.name)
	for _, key := range slices.Sorted(maps.Keys(t.values)) {
		if t.doc.err != nil || slices.Contains(valid, key) {
			continue
		}
		fix := suggest(key, valid)
		for _, other := range []string{"", "check", "agent", "review", "sprint"} {
			if slices.Contains(keysOf(other), key) {
				fix = fmt.Sprintf("%q belongs %s. The keys here are %s.", key, place(other), strings.Join(valid, ", "))
				break
			}
		}
		t.fail(key, fix, "unknown key %.60q %s (the nearest is %q)", key, place(t.name), nearest(key, valid))
	}
}

func (t table) table(key string) table {
	values, ok := t.values[key].(map[string]any)
	if t.has(key) && !ok {
		t.fail(key, fmt.Sprintf("Write [%s] on a line of its own, with its keys below it.", key),
			"%s must be one table, not %s", key, describe(t.values[key]))
	}
	child := table{doc: t.doc, name: key, values: values}
	child.rejectUnknownKeys()
	return child
}

func (t table) tables(key string) []table {
	all, ok := t.values[key].([]map[string]any)
	if inline, isList := t.values[key].([]any); isList {
		all, ok = each[map[string]any](inline)
	}
	if !ok {
		t.fail(key, fmt.Sprintf("Start each with [[%s]], in double brackets.", key),
			"%s must be a list of tables, not %s", key, describe(t.values[key]))
	}
	children := make([]table, len(all))
	for i, values := range all {
		children[i] = table{doc: t.doc, name: key, values: values, earlier: all[:i]}
		children[i].rejectUnknownKeys()
	}
	return children
}

// each returns the items of list, if all of them are of type T.
func each[T any](list []any) (items []T, ok bool) {
	items = make([]T, len(list))
	for i, item := range list {
		if items[i], ok = item.(T); !ok {
			return nil, false
		}
	}
	return items, true
}
