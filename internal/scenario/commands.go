package scenario

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

type command = func(ts *testscript.TestScript, negated bool, args []string)

func commands() map[string]command {
	return map[string]command{
		"repo": repo, "commit": commit, "exits": exits, "json": field, "lines": lines, "await": await, "plugin": plugin,
	}
}

func repo(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("git", "init", "-q", "--template="))
	ts.Check(os.MkdirAll(ts.MkAbs(".git/hooks"), 0o777))
	ts.Check(os.MkdirAll(ts.MkAbs(".git/info"), 0o777))
	commit(ts, false, []string{"start"})
}

func commit(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", append(args, "change")[0]))
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// field takes a string for its text, and any other value for its compact JSON.
// In a list, a step is an index or the id of an element. A path that starts
// with a slash has slashes between its steps, for ids with dots in them.
func field(ts *testscript.TestScript, negated bool, args []string) {
	value := json.RawMessage(ts.ReadFile("stdout"))
	separator := "."
	if strings.HasPrefix(args[0], "/") {
		separator = "/"
	}
	for step := range strings.SplitSeq(strings.TrimPrefix(args[0], "/"), separator) {
		if value = descend(value, step); value == nil {
			ts.Fatalf("the JSON on stdout has no %s", args[0])
		}
	}
	compact, err := json.Marshal(value)
	ts.Check(err)
	got := string(compact)
	if got != "null" {
		_ = json.Unmarshal(value, &got)
	}
	if (got == args[1]) == negated {
		ts.Fatalf("%s is %s", args[0], got)
	}
}

func descend(value json.RawMessage, step string) json.RawMessage {
	var object map[string]json.RawMessage
	if json.Unmarshal(value, &object) == nil {
		return object[step]
	}
	var list []json.RawMessage
	_ = json.Unmarshal(value, &list)
	for i, element := range list {
		if strconv.Itoa(i) == step || string(descend(element, "id")) == strconv.Quote(step) {
			return element
		}
	}
	return nil
}

func lines(ts *testscript.TestScript, _ bool, args []string) {
	text, _ := os.ReadFile(ts.MkAbs(args[1]))
	if n := strings.Count(string(text), "\n"); strconv.Itoa(n) != args[0] {
		ts.Fatalf("%s has %d lines, want %s:\n%s", args[1], n, args[0], text)
	}
}

func await(ts *testscript.TestScript, _ bool, args []string) {
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
			return
		}
	}
	ts.Fatalf("%s never appeared", args[0])
}

const magefile = `//go:build mage

package main

import (
	//mage:import
	_ "github.com/sluice/sluice/stages"
)
`

// plugin borrows the checkout's requirements, since a script has no network.
func plugin(ts *testscript.TestScript, _ bool, _ []string) {
	const module = "github.com/sluice/sluice"
	source := ts.Getenv("SLUICE_SRC")
	_, required, _ := strings.Cut(ts.ReadFile(filepath.Join(source, "go.mod")), "\nrequire")
	text := ts.ReadFile("go.mod") + "\nrequire" + required +
		"\nrequire " + module + " v0.0.0\n\nreplace " + module + " => " + strconv.Quote(source) + "\n"
	ts.Check(os.WriteFile(ts.MkAbs("go.mod"), []byte(text), 0o666))
	ts.Check(os.WriteFile(ts.MkAbs("go.sum"), []byte(ts.ReadFile(filepath.Join(source, "go.sum"))), 0o666))
	ts.Check(ts.Exec("go", "mod", "edit", "-go=1.27.0"))
	if found, _ := filepath.Glob(ts.MkAbs("magefile*")); len(found) == 0 {
		ts.Check(os.WriteFile(ts.MkAbs("magefile.go"), []byte(magefile), 0o666))
	}
}
