package project

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/sluice/sluice/internal/proc"
)

const header = `# The checks that a change must pass. check:full runs each one; check:light runs
# the built-ins and each "light" command that the change touches.
`

const workspaceNote = `#
# A workspace's checks exclude the workspaces that it does not depend on. When
# it gains such a dependency, take that workspace out of its exclude.
`

const sampleCheck = `
# [[check]]
# id = "test"
# run = "make test"
`

const sampleAgent = `
# The coding agent for build:sprint: claude, codex, gemini or opencode.
# [agent]
# use = "claude"
`

// TOML returns the text of a pipeline.toml.
func (p Pipeline) TOML() string {
	var b strings.Builder
	b.WriteString(header)
	if len(p.Groups) == 0 {
		b.WriteString(sampleCheck)
	}
	if slices.ContainsFunc(p.Groups, func(g Group) bool { return g.Checks[0].Exclude != nil }) {
		b.WriteString(workspaceNote)
	}
	for _, group := range p.Groups {
		fmt.Fprintf(&b, "\n# From %s.", strings.ReplaceAll(proc.Plain(group.Source), "\n", " "))
		for _, c := range group.Checks {
			b.WriteString("\n[[check]]\n")
			if c.Use != "" {
				b.WriteString(Assignment("use", string(c.Use)))
				continue
			}
			b.WriteString(Assignment("id", c.ID))
			if c.Dir != "." {
				b.WriteString(Assignment("dir", c.Dir))
			}
			b.WriteString(Assignment("run", c.Run) + Assignment("light", c.Light) +
				Assignment("exclude", c.Exclude) + Assignment("needs", c.Needs) + Assignment("fix", c.Fix))
		}
	}
	b.WriteString(sampleAgent)
	if len(p.Setup) > 0 {
		b.WriteString("\n[sprint]\n# Prepares each new worktree, for a sprint or for the pre-push hook.\n")
		b.WriteString(Assignment("setup", strings.Join(p.Setup, " && ")))
	}
	return b.String()
}

// Assignment returns a line of TOML, or "" for an empty value.
func Assignment[T string | []string](key string, value T) string {
	if len(value) == 0 {
		return ""
	}
	line, _ := toml.Marshal(map[string]T{key: value}) // text always encodes
	return string(line)
}

func (s *survey) freeID(wanted string) string {
	base := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune("._:-", r) {
			return r
		}
		return '-'
	}, wanted)
	base = strings.TrimLeft(base[max(0, len(base)-80):], "._:-")
	id := base
	for n := 2; s.ids[strings.ToLower(id)]; n++ {
		id = base + "-" + strconv.Itoa(n)
	}
	s.ids[strings.ToLower(id)] = true
	return id
}
