package testdiff

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// goPackage holds the declarations of a package's changed test files.
type goPackage struct{ before, after []decl }

// decl is a top-level declaration other than an import.
type decl struct {
	file, constraint string
	name, text       string // name is "" but for a function
	start, end       int
}

func (d decl) isTest() bool {
	return d.name != "TestMain" && slices.ContainsFunc([]string{"Test", "Example", "Fuzz"}, func(prefix string) bool {
		return strings.HasPrefix(d.name, prefix)
	})
}

func (p *goPackage) add(file, before, after string) {
	p.before, p.after = append(p.before, parse(file, before)...), append(p.after, parse(file, after)...)
}

// parse returns what it can of a file. One that is broken fails the gates.
func parse(file, text string) []decl {
	parsed, _ := parser.ParseFile(token.NewFileSet(), file, text, parser.SkipObjectResolution)
	if parsed == nil || !parsed.Package.IsValid() {
		return nil
	}
	offset := func(pos token.Pos) int { return min(int(pos-parsed.FileStart), len(text)) }
	var constraint strings.Builder
	for line := range strings.Lines(text[:offset(parsed.Package)]) {
		if strings.Contains(line, "go:build") || strings.Contains(line, "+build") {
			constraint.WriteString(line)
		}
	}
	var decls []decl
	for _, node := range parsed.Decls {
		d := decl{file: file, constraint: constraint.String(), start: offset(node.Pos())}
		d.end = max(d.start, offset(node.End()))
		d.text = text[d.start:d.end]
		if function, ok := node.(*ast.FuncDecl); ok && function.Recv == nil {
			d.name = function.Name.Name
		}
		if !strings.HasPrefix(d.text, "import") {
			decls = append(decls, d)
		}
	}
	return decls
}

func (p *goPackage) findings() []Finding {
	var findings []Finding
	support := map[string]bool{}
	noteSupport := func(file string) {
		if !support[file] {
			support[file], findings = true, append(findings, Finding{File: file, How: Support})
		}
	}
	had, has, tests := map[string]bool{}, map[string]bool{}, map[string]decl{}
	for _, d := range p.after {
		has[d.file+d.constraint+d.text], tests[d.name] = true, d
	}
	for _, old := range p.before {
		had[old.text] = true
		switch now, kept := tests[old.name]; {
		case has[old.file+old.constraint+old.text]:
		case !old.isTest():
			noteSupport(old.file)
		case !kept:
			findings = append(findings, Finding{old.file, old.name, Removed})
		case now.text == old.text:
			findings = append(findings, Finding{old.file, old.name, Moved})
		default:
			findings = append(findings, Finding{old.file, old.name, compareText(old.text, now.text)})
		}
	}
	for _, d := range p.after {
		if (d.name == "TestMain" || d.name == "init") && !had[d.text] {
			noteSupport(d.file)
		}
	}
	return findings
}

// Isolate returns a Go test file without its tests, but for the one to keep, and
// without the imports whose paths are given.
func Isolate(text, keep string, imports []string) string {
	isolated := []byte(text)
	blank := func(start, end int) { copy(isolated[start:end], strings.Repeat(" ", end-start)) }
	for _, d := range parse("", text) {
		if d.isTest() && d.name != keep {
			blank(d.start, d.end)
		}
	}
	parsed, err := parser.ParseFile(token.NewFileSet(), "", text, parser.ImportsOnly)
	if err != nil {
		return text
	}
	for _, spec := range slices.Backward(parsed.Imports) {
		if path, _ := strconv.Unquote(spec.Path.Value); slices.Contains(imports, path) {
			isolated = slices.Replace(isolated, int(spec.Pos()-parsed.FileStart), int(spec.Path.Pos()-parsed.FileStart), '_', ' ')
		}
	}
	return string(isolated)
}
