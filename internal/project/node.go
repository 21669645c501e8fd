package project

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/config"
)

// nodePackage is a package.json.
type nodePackage struct {
	dir string

	Name           string
	Scripts        map[string]string
	PackageManager string
	Workspaces     workspacePatterns

	Dependencies, DevDependencies, PeerDependencies, OptionalDependencies map[string]string
}

func (s *survey) readPackage(dir string) (*nodePackage, bool) {
	file := path.Join(dir, "package.json")
	p := &nodePackage{dir: dir}
	text, err := fs.ReadFile(s.tree, file)
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), p)
	}
	if err != nil {
		s.unread(file, err)
	}
	return p, err == nil
}

// maxWorkspaces is the most that get checks of their own. Each names all those
// that it does not use, so the file grows with the square of their number.
const maxWorkspaces = 50

func (s *survey) node(dir string) {
	root, ok := s.readPackage(dir)
	if !ok {
		return
	}
	before := len(s.Groups)
	manager, install := s.packageManager(root)
	members := s.workspaces(root)
	if root.Scripts["build"] != "" && slices.ContainsFunc(members, func(m *nodePackage) bool { return len(m.closure(members)) > 1 }) {
		install += " && " + manager + " run build" // workspaces import what others build
	}
	var wholesale []config.Check
	if len(members) > maxWorkspaces {
		wholesale, members = root.overAll(manager, members), nil
	}

	var checks []config.Check
	for _, script := range root.checkScripts() {
		inMembers := slices.ContainsFunc(members, func(m *nodePackage) bool { return m.checksWith(script) })
		if inMembers && fansOut(root.Scripts[script]) {
			continue
		}
		c := root.check(manager, script)
		// Neither every workspace nor a side project's tests should run after each edit.
		if inMembers || dir != "." && script == "test" {
			c.Light = ""
		}
		checks = append(checks, c)
	}
	s.add(path.Join(dir, "package.json"), slices.Concat(checks, wholesale)...)
	s.addWorkspaces(manager, members)
	if len(s.Groups) > before {
		s.Setup = append(s.Setup, within(dir, install))
	}
}

// overAll returns a check across the workspaces for each script of theirs that
// the root lacks.
func (p *nodePackage) overAll(manager string, members []*nodePackage) (checks []config.Check) {
	format := map[string]string{
		"npm": "npm run %s --workspaces --if-present", "pnpm": "pnpm -r --if-present run %s",
		"yarn": "npm run %s --workspaces --if-present", "bun": "bun run --filter '*' %s",
	}[manager]
	taken := p.checkScripts()
	for _, member := range members {
		for _, script := range member.checkScripts() {
			if !slices.Contains(taken, script) {
				taken = append(taken, script)
				checks = append(checks, command(p.dir, "workspaces:"+script, fmt.Sprintf(format, script), false))
			}
		}
	}
	return checks
}

func (s *survey) packageManager(root *nodePackage) (name, install string) {
	declared, _, _ := strings.Cut(root.PackageManager, "@")
	switch {
	case declared == "pnpm" || s.has(root.dir, "pnpm-lock.yaml", "pnpm-workspace.yaml"):
		return "pnpm", "pnpm install"
	case declared == "yarn" || s.has(root.dir, "yarn.lock"):
		return "yarn", "yarn install"
	case declared == "bun" || s.has(root.dir, "bun.lock", "bun.lockb"):
		return "bun", "bun install"
	case s.has(root.dir, "package-lock.json", "npm-shrinkwrap.json"):
		return "npm", "npm ci"
	default:
		return "npm", "npm install --no-package-lock"
	}
}

// checkScripts returns the name that p has for each kind of check.
func (p *nodePackage) checkScripts() (scripts []string) {
	for _, spellings := range [][]string{
		{"format:check", "fmt:check", "prettier:check", "check:format", "check-format"},
		{"lint"},
		{"typecheck", "type-check", "check-types", "check:types", "types:check"},
		{"test"},
	} {
		if i := slices.IndexFunc(spellings, p.checksWith); i >= 0 {
			scripts = append(scripts, spellings[i])
		}
	}
	return scripts
}

func (p *nodePackage) check(manager, script string) config.Check {
	c := command(p.dir, script, manager+" run "+script, true)
	for _, mend := range []string{script + ":fix", strings.TrimSuffix(script, ":check")} {
		if c.Fix == "" && mend != script && p.Scripts[mend] != "" {
			c.Fix = manager + " run " + mend
		}
	}
	return c
}

// checksWith reports whether p has a script of this name that can be a check:
// one that ends, rewrites nothing, and is not the placeholder of npm init.
func (p *nodePackage) checksWith(script string) bool {
	text := p.Scripts[script]
	return text != "" && !strings.Contains(text, "no test specified") && !hasWord(text, "--fix", "--write", "--watch", "--watchAll")
}

// fansOut reports whether a script of the root only calls those of the workspaces.
func fansOut(script string) bool {
	return !strings.ContainsAny(script, "&;|") &&
		hasWord(script, "--workspaces", "-ws", "--ws", "workspaces", "-r", "--recursive", "turbo", "lerna", "nx")
}

func hasWord(script string, words ...string) bool {
	return slices.ContainsFunc(strings.Fields(script), func(word string) bool { return slices.Contains(words, word) })
}
