package gotool

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Settings is what `go env` prints.
type Settings map[string]string

// Settings asks the go command for the settings in effect in the module.
func (m Module) Settings(ctx context.Context) (Settings, error) {
	out, err := m.ask(ctx, "env", "-json")
	if err != nil {
		return nil, err
	}
	var settings Settings
	return settings, json.Unmarshal(out, &settings)
}

// Effective returns the settings that can change a verdict: all but those that
// say where things are kept, or where they are fetched from.
func (s Settings) Effective() map[string]string {
	effective := map[string]string{}
	for name, value := range s {
		switch name {
		case "GOAUTH", "GOBIN", "GOCACHE", "GOCACHEPROG", "GOENV", "GOGCCFLAGS", "GOMOD", "GOMODCACHE", "GOPATH",
			"GOPROXY", "GOROOT", "GOTELEMETRY", "GOTELEMETRYDIR", "GOTMPDIR", "GOTOOLDIR", "GOWORK":
		case "GOTOOLCHAIN": // its outcome is GOVERSION
		default:
			effective[name] = value
		}
	}
	return effective
}

// SettingsFiles returns the files, present or not, that the module's settings
// come from, beside the environment and the go program itself.
func (m Module) SettingsFiles(goroot string) []string {
	userFile := Getenv(m.Env, "GOENV")
	if dir, err := os.UserConfigDir(); userFile == "" && err == nil {
		userFile = filepath.Join(dir, "go", "env")
	}
	files := []string{userFile, filepath.Join(goroot, "go.env"), filepath.Join(goroot, "VERSION"), filepath.Join(m.Abs(), "go.mod")}
	if work := m.WorkFile(); work != "" {
		files = append(files, work)
	}
	return files
}

// Uncached returns a GOFLAGS entry under which go test trusts no cached result.
// That cache does not see what a subprocess or TestMain reads.
func (s Settings) Uncached(more ...string) string {
	return "GOFLAGS=" + strings.TrimSpace(strings.Join(slices.Concat([]string{"-count=1"}, more, []string{s["GOFLAGS"]}), " "))
}

// BuildFlags picks from the arguments of go test or go vet those that change
// which files a package is built from.
func BuildFlags(args []string) []string {
	var flags []string
	for i := 0; i < len(args) && args[i] != "-args"; i++ {
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		if !strings.HasPrefix(args[i], "-") {
			continue
		}
		switch name {
		case "race", "msan", "asan":
			flags = append(flags, args[i])
		case "tags", "mod", "modfile", "overlay", "compiler":
			flags = append(flags, args[i])
			if !hasValue && i+1 < len(args) {
				i++
				flags = append(flags, args[i])
			}
		}
	}
	return flags
}

// HasFlag reports whether args set one of the named flags.
func HasFlag(args []string, names ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		return strings.HasPrefix(arg, "-") && slices.Contains(names, name)
	})
}
