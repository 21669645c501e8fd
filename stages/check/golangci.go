package check

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// lintHistory returns the flags and settings by which golangci-lint, if the
// command runs it, reports only what is new since some commit.
func (j *job) lintHistory() string {
	var found, configs []string
	for _, call := range j.calls {
		if !slices.ContainsFunc(call.Words, func(word string) bool { return strings.Contains(word, "golangci-lint") }) {
			continue
		}
		dir := path.Join(j.Dir, call.Dir)
		for i, word := range call.Words {
			switch flag, value, hasValue := strings.Cut(word, "="); {
			case flag == "--new", flag == "-n":
				found = append(found, word)
			case flag != "--config" && flag != "-c":
			case hasValue:
				configs = append(configs, filepath.Join(j.p.repo.Root, dir, value))
			case i+1 < len(call.Words):
				configs = append(configs, filepath.Join(j.p.repo.Root, dir, call.Words[i+1]))
			}
		}
		for ; ; dir = path.Dir(dir) {
			for _, extension := range []string{"yml", "yaml", "toml", "json"} {
				configs = append(configs, filepath.Join(j.p.repo.Root, dir, ".golangci."+extension))
			}
			if dir == path.Dir(dir) {
				break
			}
		}
	}
	for line := range strings.Lines(readHeads(configs)) {
		line = strings.TrimLeft(line, " \t\"")
		isNew := strings.HasPrefix(line, "new") && strings.HasPrefix(strings.TrimLeft(line[len("new"):], "\" :="), "true")
		if isNew || strings.Contains(line, "new-from") && !strings.HasPrefix(line, "#") {
			found = append(found, line)
		}
	}
	return strings.Join(found, "\n")
}
