package config

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
)

const maxIDLength = 100

func builtinChecks() []Check {
	return []Check{newCheck(Gofmt), newCheck(Govet), newCheck(Gomod), newCheck(Gotest)}
}

// newCheck returns a check that has nothing but its defaults.
func newCheck(use Builtin) Check {
	c := Check{ID: string(use), Use: use, Dir: ".", Timeout: defaultCheckTimeout, Reuse: true}
	if use == Gotest {
		c.Timeout = defaultTestTimeout
	}
	return c
}

func readChecks(tables []table) []Check {
	checks := make([]Check, len(tables))
	seen := map[string]table{}
	for i, t := range tables {
		checks[i] = readCheck(t)
		// Ids name log files, and some file systems ignore case.
		folded := strings.ToLower(checks[i].ID)
		if first, ok := seen[folded]; ok && t.doc.err == nil {
			t.fail("id", "Give each check an id of its own.", "the id %q is already taken on line %d", checks[i].ID, first.line("id"))
		}
		seen[folded] = t
	}
	return inOrder(checks, tables)
}

func readCheck(t table) Check {
	c := newCheck(Builtin(t.oneOf("use", string(Gofmt), string(Govet), string(Gomod), string(Gotest))))
	c.ID = cmp.Or(t.text("id"), c.ID)
	c.Args = t.words("args")
	c.Exclude = t.patterns("exclude")
	c.Run = t.script("run")
	c.Light = t.script("light")
	c.Dir = cmp.Or(t.path("dir"), c.Dir)
	c.Inputs = t.patterns("inputs")
	c.Writes = t.patterns("writes")
	c.Git = t.flag("git", false)
	c.Env = t.list("env")
	c.Tools = t.list("tools")
	c.Needs = t.list("needs")
	c.Timeout = t.duration("timeout", c.Timeout)
	c.Fix = t.text("fix")
	c.RetryOn = t.list("retry_on")
	c.Reuse = t.flag("reuse", c.Reuse)

	c.validateCommand(t)
	c.validateID(t)
	c.validateKey(t)
	return c
}

func (c Check) validateCommand(t table) {
	const split = "Keep one of the two, or make them two checks."
	switch {
	case c.Use != "" && c.Run != "":
		t.fail("run", split, "a check has both use and run")
	case c.Use != "" && c.Light != "":
		t.fail("light", "Remove light: a built-in has its own light form.", "a check has both use and light")
	case c.Use == "" && c.Run == "":
		t.fail("", `Add run = "a command", or use = "gofmt", "govet", "gomod" or "gotest".`, "a check has neither run nor use")
	case c.Use == "" && c.Args != nil:
		t.fail("args", "Write the arguments into run.", "args is only for a built-in")
	}
	for _, placeholder := range []string{"{files}", "{packages}"} {
		if strings.Count(c.Run, placeholder) > strings.Count(c.Run, "$"+placeholder) {
			t.fail("run", "Move that command to light, and let run check everything.", "%s is expanded only in light", placeholder)
		}
	}
}

func (c Check) validateID(t table) {
	isAlphanumeric := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	isForbidden := func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune("._:-", r) }
	switch {
	case c.ID == "":
		t.fail("", `Name it, as in id = "lint".`, "a check with run has no id")
	case strings.IndexFunc(c.ID, isAlphanumeric) != 0 || strings.ContainsFunc(c.ID, isForbidden) || len(c.ID) > maxIDLength:
		t.fail("id", "Start with a letter or digit, go on with those or . _ : -, and stay within 100 bytes.", "%q is not a valid id", c.ID)
	}
}

// validateKey rejects what would leave a receipt blind to a change.
func (c Check) validateKey(t table) {
	if c.Inputs != nil && len(c.Inputs) == 0 {
		t.fail("inputs", "Name the files that the check reads, or remove inputs to count the whole tree.", "inputs is empty")
	}
	for _, pattern := range c.Writes {
		if slices.Contains([]string{"*", "**", "**/*"}, pattern) || slices.Contains(c.Inputs, pattern) {
			t.fail("writes", "List only what the check produces. Put a command that rewrites its inputs in fix.",
				"writes has %q, which covers the check's inputs", pattern)
		}
	}
	for _, name := range c.Env {
		if _, err := path.Match(name, ""); err != nil || strings.ContainsAny(name, "=$, \t\n") {
			t.fail("env", `List names, as in ["CI", "LINT_*"]. To set a value, write NAME=value before the command.`,
				"env has %q, which is not the name of a variable", name)
		}
	}
}

// inOrder moves each check's needs before it, and otherwise keeps the order of the file.
func inOrder(checks []Check, tables []table) []Check {
	index := make(map[string]int, len(checks))
	ids := make([]string, len(checks))
	for i, c := range checks {
		index[c.ID], ids[i] = i, c.ID
	}
	sorted := make([]Check, 0, len(checks))
	entered, placed := make([]bool, len(checks)), make([]bool, len(checks))
	var trail []string
	var place func(int)
	place = func(i int) {
		if entered[i] {
			return
		}
		entered[i], trail = true, append(trail, ids[i])
		for _, need := range checks[i].Needs {
			at, ok := index[need]
			switch t := tables[i]; {
			case t.doc.err != nil:
			case !ok:
				t.fail("needs", suggest(need, ids), "%q needs %q, and no check has that id", ids[i], need)
			case entered[at] && !placed[at]:
				cycle := strings.Join(trail[slices.Index(trail, need):], " -> ")
				t.fail("needs", "Remove one of these needs.", "the checks need each other: %s -> %s", cycle, need)
			default:
				place(at)
			}
		}
		placed[i], trail = true, trail[:len(trail)-1]
		sorted = append(sorted, checks[i])
	}
	for i := range checks {
		place(i)
	}
	return sorted
}
