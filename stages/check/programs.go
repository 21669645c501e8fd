package check

import (
	"context"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/receipts"
)

// programs returns a probe for each program that the calls, Tools or Args name.
func (j *job) programs(calls []proc.Call) []receipts.Probe {
	var probes []receipts.Probe
	root := filepath.ToSlash(j.p.repo.Root)
	add := func(dir string, calls []proc.Call) {
		scene := proc.Scene{Dir: path.Join(root, dir), Output: j.knownOutput, Getenv: func(name string) string { return gotool.Getenv(j.env, name) }}
		for _, call := range calls {
			for _, name := range scene.Places(call) {
				if inTree, ok := strings.CutPrefix(name, root+"/"); ok {
					name = "./" + path.Clean(inTree)
				}
				if !slices.ContainsFunc(probes, func(p receipts.Probe) bool { return p.Name == name }) {
					probes = append(probes, receipts.Probe{Kind: receipts.ProbeProgram, Name: name})
				}
			}
		}
	}
	add(j.Dir, slices.Concat(calls, toolCalls(j.Tools)))
	for _, m := range j.modules {
		add(m.Dir, toolCalls(proc.GoHelpers(j.Args)))
	}
	return probes
}

// knownOutput answers for the commands by which scripts ask where a program is.
func (j *job) knownOutput(words []string) string {
	line := strings.Join(words, " ")
	if line == "git rev-parse --show-toplevel" {
		return filepath.ToSlash(j.p.repo.Root)
	}
	if setting, ok := strings.CutPrefix(line, "go env "); ok {
		return j.goPlaces[setting]
	}
	return ""
}

// makesPrograms reports whether the command builds or installs something
// before its last call, which may be a program that it then runs.
func (j *job) makesPrograms() bool {
	earlier := j.calls[:max(0, len(j.calls)-1)]
	return callsProgram(earlier, "make", "mage", "task", "just") || hasWord(earlier, "build", "install", "ci", "sync", "venv", "-o")
}

func hasWord(calls []proc.Call, words ...string) bool {
	return slices.ContainsFunc(calls, func(c proc.Call) bool {
		return slices.ContainsFunc(c.Words, func(word string) bool { return slices.Contains(words, word) })
	})
}

func toolCalls(tools []string) []proc.Call {
	calls := make([]proc.Call, len(tools))
	for i, tool := range tools {
		calls[i] = proc.Call{Words: []string{tool}}
	}
	return calls
}

func callsProgram(calls []proc.Call, names ...string) bool {
	return slices.ContainsFunc(calls, func(c proc.Call) bool { return slices.Contains(names, path.Base(c.Words[0])) })
}

// mayRunGo reports whether a command uses the Go toolchain, or hides what it uses.
func mayRunGo(calls []proc.Call, tools []string) bool {
	calls = slices.Concat(calls, toolCalls(tools))
	return slices.ContainsFunc(calls, func(c proc.Call) bool {
		return c.Script || strings.ContainsAny(c.Words[0], "/$") || strings.HasPrefix(c.Words[0], "go")
	}) || callsProgram(calls, "staticcheck", "revive", "errcheck", "deadcode", "ginkgo", "make", "mage", "task", "just")
}

// missing returns the programs of script and of tools that are not on PATH.
func missing(script string, tools []string) []string {
	names, _ := proc.Programs(script)
	return slices.DeleteFunc(slices.Concat(names, tools), func(name string) bool {
		if strings.Contains(name, "/") && !path.IsAbs(name) || strings.HasPrefix(name, "{") {
			return true // the project's own, which may be yet to write or to build
		}
		_, err := exec.LookPath(name)
		return err == nil
	})
}

// MissingPrograms returns, by the id of each check, the programs that it
// names and that are not installed.
func MissingPrograms(ctx context.Context, o Options) (map[string][]string, error) {
	p, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	defer p.close()
	absent := map[string][]string{}
	for _, c := range p.Config.Checks {
		if p.Config.Implicit && len(goModFiles(p.tree)) == 0 {
			break
		}
		if names := missingFor(c); len(names) > 0 {
			absent[c.ID] = names
		}
	}
	return absent, nil
}

func missingFor(c config.Check) []string {
	runner := "bash"
	if c.Use != "" {
		runner = "go"
	}
	script := c.Run + "\n" + c.Light
	calls, _ := proc.Calls(script)
	// What a command finds on a PATH of its own may be yet to install.
	onOwnPath := slices.DeleteFunc(calls, func(call proc.Call) bool {
		return !slices.ContainsFunc(call.Vars, func(a proc.Assignment) bool { return a.Name == "PATH" })
	})
	return slices.DeleteFunc(missing(script, append([]string{runner}, c.Tools...)), func(name string) bool { return callsProgram(onOwnPath, name) })
}
