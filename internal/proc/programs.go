package proc

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Call is one simple command of a script.
type Call struct {
	// Words are its name and arguments. What the shell would expand stays as
	// written, such as $HOME/bin/tool.
	Words []string
	// Dir is where the cd commands before it lead, from the script's folder.
	Dir string
	// Script is set where Words[0] is a file given to an interpreter, and so
	// is not looked for on PATH.
	Script bool
	// Vars are the assignments that hold for it, in order.
	Vars []Assignment
}

// Calls lists the programs that script runs, as far as its text shows: through
// wrappers such as env and xargs, and inside sh -c. Builtins and the script's
// own functions are left out.
func Calls(script string) ([]Call, error) {
	finder := callFinder{dir: ".", functions: map[string]bool{}}
	err := finder.parse(script)
	return finder.calls, err
}

// Programs returns the distinct programs among the [Calls] of script that are
// named without a variable.
func Programs(script string) ([]string, error) {
	calls, err := Calls(script)
	var names []string
	for _, call := range calls {
		name := call.Words[0]
		if strings.Contains(name, "/") && !path.IsAbs(name) && call.Dir != "." {
			name = "./" + path.Join(call.Dir, name)
		}
		if !call.Script && !strings.ContainsAny(name, "$`~") && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, err
}

type callFinder struct {
	calls     []Call
	dir       string
	vars      []Assignment
	functions map[string]bool
}

func (f *callFinder) parse(script string) error {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return err
	}
	syntax.Walk(file, f.visit)
	return nil
}

func (f *callFinder) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.FuncDecl:
		f.functions[node.Name.Value] = true
	case *syntax.Subshell:
		dir, vars := f.dir, f.vars
		for _, stmt := range node.Stmts {
			syntax.Walk(stmt, f.visit)
		}
		f.dir, f.vars = dir, vars
		return false
	case *syntax.DeclClause:
		f.assign(node.Args)
	case *syntax.CallExpr:
		vars := f.vars
		f.assign(node.Assigns)
		words := make([]string, len(node.Args))
		for i, arg := range node.Args {
			words[i] = unquote(arg.Parts)
		}
		f.add(words)
		if len(words) > 0 && len(node.Assigns) > 0 {
			f.vars = vars
		}
	}
	return true
}

func (f *callFinder) assign(assigns []*syntax.Assign) {
	for _, a := range assigns {
		if a.Name != nil && a.Value != nil {
			f.set(a.Name.Value, unquote(a.Value.Parts))
		}
	}
}

func (f *callFinder) set(name, value string) {
	f.vars = append(slices.Clip(f.vars), Assignment{name, value, f.dir})
}

func (f *callFinder) add(words []string) {
	if len(words) == 0 || words[0] == "" || f.functions[words[0]] {
		return
	}
	name, args := words[0], words[1:]
	if !isBuiltin(name) {
		f.calls = append(f.calls, Call{Words: words, Dir: f.dir, Vars: f.vars})
	}
	switch name = path.Base(name); name {
	case "cd":
		if len(args) == 1 {
			f.dir = path.Join(f.dir, args[0])
		}
	case "command":
		if len(args) > 0 && !strings.EqualFold(args[0], "-v") {
			f.add(operands(name, args))
		}
	case "env", "exec", "nice", "nohup", "stdbuf", "sudo", "time", "timeout", "xargs":
		vars, rest := f.vars, operands(name, args)
		for _, arg := range args[:len(args)-len(rest)] {
			if variable, value, ok := strings.Cut(arg, "="); ok {
				f.set(variable, value)
			}
		}
		f.add(rest)
		f.vars = vars
	case "go":
		for _, helper := range GoHelpers(args) {
			f.add([]string{helper})
		}
	case "find":
		if i := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-exec") }); i >= 0 {
			f.add(args[i+1:])
		}
	case "bash", "sh", "dash", "zsh":
		if i := slices.IndexFunc(args, isInlineFlag); i >= 0 && i+1 < len(args) {
			_ = f.parse(args[i+1]) // it may be another shell's syntax
		} else {
			f.addScript(operands(name, args))
		}
	case ".", "source", "node", "perl", "python", "python3", "ruby":
		if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
			f.addScript(args)
			if bin, ok := strings.CutSuffix(args[0], "/activate"); ok { // a Python environment
				f.set("PATH", bin+":$PATH")
			}
		}
	}
}

func (f *callFinder) addScript(words []string) {
	if len(words) > 0 {
		f.calls = append(f.calls, Call{Words: words, Dir: f.dir, Script: true, Vars: f.vars})
	}
}

// GoHelpers returns the programs that the arguments of a go command have it start.
func GoHelpers(args []string) []string {
	var helpers []string
	for i, arg := range args {
		flag, value, hasValue := strings.Cut(strings.TrimPrefix(arg, "-"), "=")
		if !hasValue && i+1 < len(args) {
			value = args[i+1]
		}
		if !strings.HasPrefix(value, "$") {
			value, _, _ = strings.Cut(value, " ")
		}
		if arg != flag && slices.Contains([]string{"vettool", "exec", "toolexec"}, strings.TrimPrefix(flag, "-")) {
			helpers = append(helpers, value)
		}
	}
	return helpers
}

func isInlineFlag(arg string) bool {
	return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.HasSuffix(arg, "c")
}

// operands drops a wrapper's own flags, assignments and numbers from args.
func operands(wrapper string, args []string) []string {
	for len(args) > 0 {
		switch arg := args[0]; {
		case takesValue(wrapper, arg) && len(args) > 1:
			args = args[2:]
		case arg == "" || strings.ContainsAny(arg[:1], "-0123456789") || strings.Contains(arg, "="):
			args = args[1:]
		default:
			return args
		}
	}
	return nil
}

func takesValue(wrapper, flag string) bool {
	switch wrapper + " " + flag {
	case "env -u", "env -C", "exec -a", "sudo -u", "sudo -g", "timeout -s", "time -f", "time -o",
		"xargs -I", "xargs -d", "xargs -a", "xargs -E", "bash -o", "sh -o", "zsh -o":
		return true
	}
	return false
}

func unquote(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(unquote(part.Parts))
		default:
			_ = syntax.NewPrinter().Print(&text, part) // a Builder takes every write
		}
	}
	return text.String()
}

func isBuiltin(name string) bool {
	switch name {
	case ".", ":", "[", "alias", "break", "builtin", "cd", "command", "continue", "disown", "echo", "eval",
		"exec", "exit", "false", "getopts", "hash", "jobs", "kill", "mapfile", "popd", "printf", "pushd", "pwd",
		"read", "readarray", "return", "set", "shift", "shopt", "source", "test", "trap", "true", "type",
		"ulimit", "umask", "unset", "wait":
		return true
	}
	return false
}
