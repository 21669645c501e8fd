package project

import (
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/glob"
)

// workspacePatterns is a list, which Yarn also takes under the key "packages".
type workspacePatterns []string

func (w *workspacePatterns) UnmarshalJSON(data []byte) error {
	var yarn struct{ Packages []string }
	if json.Unmarshal(data, &yarn) == nil {
		*w = yarn.Packages
		return nil
	}
	return json.Unmarshal(data, (*[]string)(w))
}

func (s *survey) workspaces(root *nodePackage) []*nodePackage {
	patterns := slices.Concat(root.Workspaces, s.pnpmPatterns(root.dir))
	var members []*nodePackage
	for _, file := range s.files {
		dir, included := path.Dir(file), false
		if path.Base(file) != "package.json" || dir == root.dir || strings.Contains(file, "node_modules/") {
			continue
		}
		for _, pattern := range patterns {
			pattern, negated := strings.CutPrefix(pattern, "!")
			if ok, _ := doublestar.Match(path.Join(glob.Quote(root.dir), pattern), dir); ok {
				included = !negated
			}
		}
		if !included {
			continue
		}
		if member, ok := s.readPackage(dir); ok {
			members = append(members, member)
		}
	}
	return members
}

// pnpmPatterns reads the one list that is needed of pnpm-workspace.yaml. A YAML
// parser would land in the go.mod of everyone who imports the plugin.
func (s *survey) pnpmPatterns(dir string) []string {
	text, _ := fs.ReadFile(s.tree, path.Join(dir, "pnpm-workspace.yaml"))
	var patterns []string
	inList := false
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		line, _, _ = strings.Cut(line, "#")
		items, isItem := strings.CutPrefix(strings.TrimSpace(line), "- ")
		if !isItem && strings.TrimSpace(line) != "" {
			items, inList = strings.CutPrefix(line, "packages:")
		}
		for item := range strings.SplitSeq(items, ",") {
			if item = strings.Trim(item, " \t\r\n'\"[]"); inList && item != "" {
				patterns = append(patterns, item)
			}
		}
	}
	return patterns
}

// closure returns p and the workspaces that it depends on, however indirectly.
func (p *nodePackage) closure(members []*nodePackage) []*nodePackage {
	used := []*nodePackage{p}
	for i := 0; i < len(used); i++ {
		for _, other := range members {
			if used[i].dependsOn(other.Name) && !slices.Contains(used, other) {
				used = append(used, other)
			}
		}
	}
	return used
}

func (p *nodePackage) dependsOn(name string) bool {
	return slices.ContainsFunc([]map[string]string{p.Dependencies, p.DevDependencies, p.PeerDependencies, p.OptionalDependencies},
		func(dependencies map[string]string) bool { _, ok := dependencies[name]; return ok })
}

// addWorkspaces gives each workspace its checks. They leave out the workspaces
// that it does not use, where inputs would have to name all else that it might
// read, and would bring in its ignored build output.
func (s *survey) addWorkspaces(manager string, members []*nodePackage) {
	first := len(s.Groups)
	var owners []*nodePackage
	for _, member := range members {
		used := member.closure(members)
		var unused []string
		for _, other := range members {
			if !slices.ContainsFunc(used, other.overlaps) {
				unused = append(unused, glob.Quote(other.dir))
			}
		}
		var checks []config.Check
		for _, script := range member.checkScripts() {
			c := member.check(manager, script)
			c.Exclude = unused
			checks = append(checks, c)
		}
		if len(checks) > 0 {
			s.add(path.Join(member.dir, "package.json"), checks...)
			owners = append(owners, member)
		}
	}
	orderAfterBuilds(s.Groups[first:], owners, members)
}

// orderAfterBuilds keeps a check from reading what a test is rebuilding, in its
// own workspace or in one that it uses. groups[i] is that of owners[i].
func orderAfterBuilds(groups []Group, owners, members []*nodePackage) {
	var order []*nodePackage // each after those that it uses, as far as cycles allow
	seen := map[*nodePackage]bool{}
	var visit func(*nodePackage)
	visit = func(p *nodePackage) {
		if !seen[p] {
			seen[p] = true
			for _, used := range p.closure(members) {
				visit(used)
			}
			order = append(order, p)
		}
	}
	for _, owner := range owners {
		visit(owner)
	}
	for i, owner := range owners {
		used := owner.closure(members)
		for j, builder := range owners {
			if !builder.buildsToTest() || !slices.Contains(used, builder) || slices.Index(order, builder) > slices.Index(order, owner) {
				continue
			}
			test := groups[j].Checks[len(groups[j].Checks)-1].ID
			for k, c := range groups[i].Checks {
				if c.ID != test {
					groups[i].Checks[k].Needs = append(groups[i].Checks[k].Needs, test)
				}
			}
		}
	}
}

func (p *nodePackage) buildsToTest() bool {
	return p.checksWith("test") && hasWord(p.Scripts["pretest"]+" "+p.Scripts["test"], "build")
}

// overlaps reports whether one workspace's folder is, or lies in, the other's.
func (p *nodePackage) overlaps(other *nodePackage) bool {
	return strings.HasPrefix(p.dir+"/", other.dir+"/") || strings.HasPrefix(other.dir+"/", p.dir+"/")
}
