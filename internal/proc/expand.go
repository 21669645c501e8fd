package proc

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Assignment is a variable that a script sets.
type Assignment struct {
	Name, Value string // as written
	Dir         string // as in [Call]
}

// Scene is what a script starts in, as far as it decides where programs are.
type Scene struct {
	Dir    string // absolute
	Getenv func(name string) string
	// Output returns what a command would print, or "" where that is not known.
	Output func(words []string) string
}

// Places returns where the call's program may be, without running anything:
// absolute paths, and a bare name for one that is looked for on the scene's PATH.
func (s Scene) Places(c Call) []string {
	places := s.locate(c)
	// An assignment may be only a fallback for what the environment gives.
	given := slices.DeleteFunc(slices.Clone(c.Vars), func(a Assignment) bool { return s.Getenv(a.Name) != "" })
	if len(given) < len(c.Vars) {
		c.Vars = given
		places = append(places, s.locate(c)...)
	}
	return places
}

func (s Scene) locate(c Call) []string {
	e := expander{Scene: s, vars: map[string]string{}}
	for _, a := range c.Vars {
		e.enter(a.Dir)
		e.vars[a.Name] = e.text(a.Value)
	}
	e.enter(c.Dir)
	name := e.text(c.Words[0])
	if first, _, _ := strings.Cut(strings.TrimSpace(name), " "); strings.HasPrefix(c.Words[0], "$") && first != name {
		return append(e.places(first, c.Script), e.places(name, c.Script)...) // as in CC="gcc -O2"
	}
	return e.places(name, c.Script)
}

type expander struct {
	Scene
	vars map[string]string
}

func (e expander) places(name string, isFile bool) []string {
	switch {
	case name == "":
		return nil
	case isFile || strings.Contains(name, "/"):
		return []string{e.abs(name)}
	}
	places := []string{name}
	if own, isSet := e.vars["PATH"]; isSet {
		given := strings.Split(e.Getenv("PATH"), ":")
		for dir := range strings.SplitSeq(own, ":") {
			if !slices.Contains(given, dir) {
				places = append(places, e.abs(path.Join(dir, name)))
			}
		}
	}
	return places
}

func (e expander) enter(dir string) {
	e.vars["PWD"] = e.Dir
	e.vars["PWD"] = path.Clean(e.abs(e.text(dir)))
}

// abs keeps each "..", so that the caller can tell where the path starts from.
func (e expander) abs(name string) string {
	if path.IsAbs(name) {
		return name
	}
	return e.vars["PWD"] + "/" + name
}

func (e expander) text(text string) string {
	if text = strings.Replace(text, "~/", "$HOME/", 1); !strings.ContainsAny(text, "$`") {
		return text
	}
	word, err := syntax.NewParser().Document(strings.NewReader(text))
	if err != nil {
		return text
	}
	return e.parts(word.Parts)
}

func (e expander) parts(parts []syntax.WordPart) string {
	var text strings.Builder
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.DblQuoted:
			text.WriteString(e.parts(part.Parts))
		case *syntax.ParamExp:
			text.WriteString(e.variable(part))
		case *syntax.CmdSubst:
			text.WriteString(e.output(part))
		default:
			text.WriteString(unquote(parts[i : i+1]))
		}
	}
	return text.String()
}

func (e expander) variable(param *syntax.ParamExp) string {
	if param.Param == nil {
		return ""
	}
	value, isSet := e.vars[param.Param.Value]
	if !isSet {
		value = e.Getenv(param.Param.Value)
	}
	if exp := param.Exp; value == "" && exp != nil && exp.Word != nil && slices.Contains([]string{"-", ":-", "=", ":="}, exp.Op.String()) {
		return e.parts(exp.Word.Parts)
	}
	return value
}

func (e expander) output(subst *syntax.CmdSubst) string {
	var words []string
	if len(subst.Stmts) == 1 {
		if call, ok := subst.Stmts[0].Cmd.(*syntax.CallExpr); ok {
			for _, arg := range call.Args {
				words = append(words, e.parts(arg.Parts))
			}
		}
	}
	switch line := strings.Join(words, " "); {
	case line == "pwd":
		return e.vars["PWD"]
	case strings.HasPrefix(line, "which "), strings.HasPrefix(line, "command -v "):
		return words[len(words)-1]
	}
	if known := e.Output(words); known != "" {
		return known
	}
	return "$(…)" // names no file, where "" would turn $(x)/bin into /bin
}
