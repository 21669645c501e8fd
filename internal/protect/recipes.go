package protect

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/proc"
)

// HoldsRecipes reports whether a file says what commands such as `npm test` and
// `make check` do. The rest of such a file is the project's to change.
func HoldsRecipes(file string) bool {
	return slices.Contains([]string{"package.json", "Makefile", "makefile", "GNUmakefile"}, path.Base(file))
}

// LostRecipe returns a recipe that one of calls runs, and of which an edit to file
// has changed or dropped a step; or "". The calls' folders are from the root.
func LostRecipe(calls []proc.Call, file, before, after string) string {
	read, runners := makeRules, []string{"make", "gmake"}
	if path.Base(file) == "package.json" {
		read, runners = packageScripts, packageManagers()
	}
	old, now := read(before), read(after)
	var queue []string
	for _, call := range calls {
		if slices.Contains(runners, path.Base(call.Words[0])) && reaches(call, path.Dir(file)) {
			named := slices.DeleteFunc(slices.Clone(call.Words[1:]), func(word string) bool { return old[word] == nil })
			if len(named) == 0 {
				named = []string{defaultRecipe}
			}
			queue = append(queue, named...)
		}
	}
	for seen := map[string]bool{}; len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !seen[name] && old[name] != nil {
			if now[name] == nil || !containsAll(now[name].steps, old[name].steps) || !containsAll(now[name].needs, old[name].needs) {
				return name
			}
			seen[name], queue = true, append(queue, old[name].needs...)
		}
	}
	return ""
}

// A recipe is a script of package.json, or a rule of a Makefile.
type recipe struct {
	steps []string
	needs []string // the other recipes that it runs
}

const defaultRecipe = "the default target"

func packageManagers() []string { return []string{"npm", "pnpm", "yarn", "bun"} }

func reaches(call proc.Call, dir string) bool {
	return call.Dir == dir || slices.ContainsFunc(call.Words[1:], func(word string) bool {
		value := word[strings.IndexByte(word, '=')+1:]
		return path.Join(call.Dir, value) == dir || slices.Contains([]string{"--workspaces", "-ws", "--recursive", "-r"}, word)
	})
}

func containsAll(have, want []string) bool {
	return !slices.ContainsFunc(want, func(item string) bool { return !slices.Contains(have, item) })
}

func packageScripts(text string) map[string]*recipe {
	var manifest struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(text), &manifest) // one that is broken has none
	recipes := map[string]*recipe{}
	for name, script := range manifest.Scripts {
		if strings.Contains(script, "no test specified") {
			continue // npm init's placeholder is there to be replaced
		}
		named := []string{"pre" + name, "post" + name}
		calls, _ := proc.Calls(script)
		for _, call := range calls {
			if slices.Contains(packageManagers(), call.Words[0]) {
				named = append(named, call.Words[1:]...)
			}
		}
		recipes[name] = &recipe{[]string{script}, slices.DeleteFunc(named, func(other string) bool { return manifest.Scripts[other] == "" })}
	}
	return recipes
}

// makeRules follows only phony prerequisites. The others build the product, and
// change as it grows.
func makeRules(text string) map[string]*recipe {
	rules := map[string]*recipe{}
	var targets, phony []string
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		code, _, _ := strings.Cut(line, "#")
		left, right, isRule := strings.Cut(code, ":")
		switch {
		case line[0] == '\t':
			for _, target := range targets {
				rules[target].steps = append(rules[target].steps, strings.Join(strings.Fields(line), " "))
			}
		case !isRule || strings.Contains(code, "=") && !strings.Contains(code, ";"):
		case strings.TrimSpace(left) == ".PHONY":
			phony = append(phony, strings.Fields(right)...)
		default:
			needs, step, _ := strings.Cut(right, ";")
			targets = strings.Fields(left)
			for _, target := range targets {
				if rules[target] == nil {
					rules[target] = &recipe{}
				}
				rules[target].needs = append(rules[target].needs, strings.Fields(needs)...)
				rules[target].steps = append(rules[target].steps, strings.TrimSpace(step))
				if rules[defaultRecipe] == nil && target[0] != '.' {
					rules[defaultRecipe] = &recipe{steps: []string{target}, needs: []string{target}}
				}
			}
		}
	}
	for name, rule := range rules {
		rule.needs = slices.DeleteFunc(rule.needs, func(need string) bool { return name != defaultRecipe && !slices.Contains(phony, need) })
	}
	return rules
}
