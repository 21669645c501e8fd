package edits

import (
	"context"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/sluice/sluice/internal/gotool"
)

// site is a function that can be edited.
type site struct {
	file  string // from the root
	index int    // among the file's functions
}

// edit is the new text of one file.
type edit struct {
	file string
	text []byte
	what string
}

// functionsOf parses a file, and returns its functions that have a statement.
func functionsOf(text []byte) (*token.File, []*ast.FuncDecl) {
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, "", text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil || ast.IsGenerated(syntax) {
		return nil, nil
	}
	var functions []*ast.FuncDecl
	for _, decl := range syntax.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Body != nil && len(f.Body.List) > 0 {
			functions = append(functions, f)
		}
	}
	return fset.File(syntax.Pos()), functions
}

// findSites lists each hand-written function of the module at root, tests aside.
func findSites(ctx context.Context, root string) ([]site, error) {
	graph, err := gotool.Modules(root, []string{"go.mod"}, nil)[0].Load(ctx, nil)
	if err != nil {
		return nil, err
	}
	var sites []site
	for _, p := range graph.Own {
		for _, name := range p.GoFiles {
			text, err := os.ReadFile(filepath.Join(p.Dir, name))
			if err != nil {
				return nil, err
			}
			file, err := filepath.Rel(root, filepath.Join(p.Dir, name))
			if err != nil {
				return nil, err
			}
			_, functions := functionsOf(text)
			for i := range functions {
				sites = append(sites, site{file, i})
			}
		}
	}
	return sites, nil
}

// splice puts text in place of a stretch of source.
type splice struct {
	from, to   token.Pos
	text, what string
}

// mutation offers the ways to change a function.
type mutation func(f *ast.FuncDecl, source func(ast.Node) string) []splice

// harmless adds a statement that does nothing.
func harmless(random *rand.Rand) mutation {
	return func(f *ast.FuncDecl, _ func(ast.Node) string) []splice {
		first := f.Body.List[0].Pos()
		return []splice{{first, first, fmt.Sprintf("_ = %d\n", random.Int32()), "a statement added"}}
	}
}

// faulty offers the usual slips: a wrong condition, operator or literal, and a
// lost statement.
func faulty(f *ast.FuncDecl, source func(ast.Node) string) (ways []splice) {
	swaps := map[token.Token]token.Token{
		token.EQL: token.NEQ, token.NEQ: token.EQL, token.LSS: token.GEQ, token.GEQ: token.LSS, token.GTR: token.LEQ,
		token.LEQ: token.GTR, token.ADD: token.SUB, token.SUB: token.ADD, token.LAND: token.LOR, token.LOR: token.LAND,
	}
	replace := func(node ast.Node, text, what string) {
		ways = append(ways, splice{node.Pos(), node.End(), text, what})
	}
	ast.Inspect(f.Body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.IfStmt:
			replace(node.Cond, "!("+source(node.Cond)+")", "a condition negated")
		case *ast.BinaryExpr:
			if op, ok := swaps[node.Op]; ok {
				replace(node, source(node.X)+" "+op.String()+" "+source(node.Y), node.Op.String()+" made "+op.String())
			}
		case *ast.BasicLit:
			if n, err := strconv.Atoi(node.Value); err == nil {
				replace(node, strconv.Itoa(n+1), "a number raised")
			} else if node.Kind == token.STRING {
				replace(node, node.Value[:1]+"x"+node.Value[1:], "a string changed")
			}
		case *ast.Ident:
			if node.Name == "true" || node.Name == "false" {
				replace(node, strconv.FormatBool(node.Name != "true"), "a boolean flipped")
			}
		case *ast.BlockStmt:
			for _, statement := range node.List {
				assignment, assigns := statement.(*ast.AssignStmt)
				if _, calls := statement.(*ast.ExprStmt); calls || assigns && assignment.Tok != token.DEFINE {
					replace(statement, "", "a statement removed")
				}
			}
		}
		return true
	})
	return ways
}

// apply returns one of the mutation's edits to the site, formatted, or false if
// it has none.
func (s site) apply(root string, mutate mutation, random *rand.Rand) (edit, bool) {
	text, _ := os.ReadFile(filepath.Join(root, s.file))
	tokens, functions := functionsOf(text)
	if s.index >= len(functions) {
		return edit{}, false
	}
	f := functions[s.index]
	ways := mutate(f, func(node ast.Node) string { return string(text[tokens.Offset(node.Pos()):tokens.Offset(node.End())]) })
	if len(ways) == 0 {
		return edit{}, false
	}
	way := ways[random.IntN(len(ways))]
	edited, err := format.Source(slices.Concat(text[:tokens.Offset(way.from)], []byte(way.text), text[tokens.Offset(way.to):]))
	what := fmt.Sprintf("%s:%d %s: %s", filepath.ToSlash(s.file), tokens.Line(way.from), f.Name.Name, way.what)
	return edit{s.file, edited, what}, err == nil
}
