package reach

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"
)

// startup is the name of the symbol that holds all that a package does, or can
// change, without being named: init, initialisers with effects, directives.
const startup = "init"

// goFile is a source file, cut into the pieces that a test can depend on.
type goFile struct {
	path  string
	text  []byte
	sum   digest // of all that the toolchain acts on
	api   digest // of all that vet can learn from it about an importer
	after int    // the offset after the package clause

	functions []*function
	parts     []part
	imported  []string
	header    digest   // of the package clause and the directives above it
	examples  []string // those that go test runs
}

// function is a function or method that has a body.
type function struct {
	piece
	name   string // "F" or "T.M"
	lines  digest // of its text and its place in the file
	body   int    // the offset after the opening brace
	isTest bool   // by its name, one that go test calls
	// isParallel is set where it calls Parallel on its first parameter.
	isParallel bool
}

// part is what one declaration adds to a package-level name. A method adds its
// signature to its type.
type part struct {
	piece
	name   string
	embeds bool
}

type fileParser struct {
	*goFile
	syntax  *ast.File
	tokens  *token.File
	imports map[string]string // by local name
	dotted  []string
}

// parseFile returns nil where text does not parse. packageName gives the name
// that an import path declares; it may be nil.
func parseFile(file string, text []byte, packageName func(importPath string) string) *goFile {
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, file, text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	p := fileParser{goFile: &goFile{path: file, text: text}, syntax: syntax, tokens: fset.File(syntax.Pos()), imports: map[string]string{}}
	p.after = p.offset(syntax.Name.End())
	var header, whole, api hasher
	header.addTokens(text[:p.after], isDirective)
	p.header = header.sum()
	whole.add(string(p.header))
	for _, spec := range syntax.Imports {
		p.addImport(spec, packageName)
		whole.addTokens(text[p.offset(spec.Pos()):p.offset(spec.End())], isDirective)
	}
	p.addDirectives()
	if strings.HasSuffix(file, "_test.go") {
		for _, example := range doc.Examples(syntax) {
			if example.Output != "" || example.EmptyOutput {
				p.examples = append(p.examples, "Example"+example.Name)
			}
		}
	}
	from := p.after
	for _, decl := range syntax.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			p.addFunction(decl, from)
			// Vet learns from a body whether it wraps Printf.
			if params := decl.Type.Params.List; decl.Body != nil && len(params) > 0 {
				if _, variadic := params[len(params)-1].Type.(*ast.Ellipsis); variadic {
					api.add(string(p.functions[len(p.functions)-1].sum))
				}
			}
		case *ast.GenDecl:
			p.addGeneral(decl, from)
		}
		from = p.offset(decl.End())
	}
	for _, part := range p.parts {
		api.add(part.name, string(part.sum))
	}
	for _, f := range p.functions {
		whole.add(string(f.sum))
	}
	p.api = api.sum()
	whole.add(string(p.api))
	p.sum = whole.sum()
	return p.goFile
}

func (p *fileParser) offset(pos token.Pos) int { return p.tokens.Offset(pos) }

func (p *fileParser) addImport(spec *ast.ImportSpec, packageName func(string) string) {
	importPath, _ := strconv.Unquote(spec.Path.Value)
	name := path.Base(importPath)
	if spec.Name != nil {
		name = spec.Name.Name
	} else if packageName != nil {
		name = packageName(importPath)
	}
	if name == "." {
		p.dotted = append(p.dotted, importPath)
	}
	p.imports[name], p.imported = importPath, append(p.imported, importPath)
}

// addDirectives notes the directives that act beyond the next declaration.
func (p *fileParser) addDirectives() {
	for _, group := range p.syntax.Comments {
		for _, comment := range group.List {
			if word, _, _ := strings.Cut(comment.Text[2:], " "); word == "go:debug" || word == "go:linkname" || word == "line" {
				p.parts = append(p.parts, part{name: startup, sum: digestOf([]byte(comment.Text))})
			}
		}
	}
}

// addPart adds a piece to a name. One that hides a predeclared name changes
// code that never referred to a declaration.
func (p *fileParser) addPart(added part) {
	p.parts = append(p.parts, added)
	if doc.IsPredeclared(added.name) {
		p.parts = append(p.parts, part{name: startup, piece: added.piece})
	}
}

// addFunction adds decl, whose directives start at the offset from.
func (p *fileParser) addFunction(decl *ast.FuncDecl, from int) {
	name, owner, head := decl.Name.Name, decl.Name.Name, []ast.Node{decl.Type}
	if decl.Recv != nil && len(decl.Recv.List) > 0 {
		owner = receiverName(decl.Recv.List[0].Type)
		name, head = owner+"."+name, append(head, decl.Recv)
	}
	if decl.Body == nil {
		p.addPart(part{name: owner, piece: p.cut(from, decl.End(), isDirective, head...)})
		return
	}
	keep := isDirective
	if slices.Contains(p.examples, name) {
		keep = outputComment(p.syntax, decl)
	}
	inTest := strings.HasSuffix(p.path, "_test.go")
	f := &function{
		piece: p.cut(from, decl.End(), keep, append(head, decl.Body)...),
		name:  name, body: p.offset(decl.Body.Lbrace) + 1,
		isParallel: inTest && callsParallel(decl),
		isTest:     inTest && decl.Recv == nil && isTestName(decl),
	}
	var lines hasher
	lines.add(path.Base(p.path), strconv.Itoa(p.tokens.Line(decl.Pos())), string(p.text[p.offset(decl.Pos()):p.offset(decl.End())]))
	f.lines = lines.sum()
	p.functions = append(p.functions, f)
	if name == "init" || inTest && name == "TestMain" && !f.isTest {
		p.addPart(part{name: startup, piece: f.piece})
		return
	}
	p.addPart(part{name: owner, piece: p.cut(from, decl.Body.Lbrace, isDirective, head...)})
}

func (p *fileParser) addGeneral(decl *ast.GenDecl, from int) {
	var group piece
	if decl.Tok == token.CONST { // a constant can take its value from its place in the group
		group = p.cut(from, decl.End(), isDirective, decl)
	}
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			p.addPart(part{name: spec.Name.Name, piece: p.cut(from, spec.End(), isDirective, spec)})
			if spec.Assign.IsValid() { // methods declared on an alias join its target
				p.addAlias(spec)
			}
		case *ast.ValueSpec:
			value := part{piece: group}
			if decl.Tok == token.VAR {
				value.piece = p.cut(from, spec.End(), isDirective, spec)
				value.embeds = strings.Contains(string(p.text[from:p.offset(spec.Pos())]), "//go:embed")
			}
			for _, name := range spec.Names {
				value.name = name.Name
				p.addPart(value)
			}
			if decl.Tok == token.VAR && slices.ContainsFunc(spec.Values, hasEffects) {
				p.addPart(part{name: startup, piece: value.piece})
			}
		}
		from = p.offset(spec.End())
	}
}

func (p *fileParser) addAlias(spec *ast.TypeSpec) {
	if target := receiverName(spec.Type); target != "" {
		p.parts = append(p.parts, part{name: target, refs: []ref{{name: spec.Name.Name}}})
	}
}
