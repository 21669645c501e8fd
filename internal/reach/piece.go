package reach

import (
	"go/ast"
	"go/token"
	"strings"
)

// piece is a stretch of source.
type piece struct {
	sum  digest
	refs []ref
	// seesLines and seesCost are set where it asks the runtime for line
	// numbers, or for what the code allocates.
	seesLines, seesCost bool
	// seesSelf is set where it can learn the path of its own binary.
	seesSelf bool
}

// ref is a package-level name that a piece may refer to. A local variable is
// taken for one too, which can only select more.
type ref struct{ importPath, name string } // importPath is "" for its own package

// cut returns the piece between the offset from and end, which nodes make up.
func (p *fileParser) cut(from int, end token.Pos, keep func(string) bool, nodes ...ast.Node) piece {
	var (
		cut  piece
		h    hasher
		seen = map[ref]bool{}
	)
	h.add(string(p.header))
	h.add(p.dotted...)
	h.addTokens(p.text[from:p.offset(end)], keep)
	add := func(r ref) {
		if !seen[r] {
			seen[r] = true
			cut.refs = append(cut.refs, r)
			h.add(r.importPath) // the same text means another thing under another import
		}
	}
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			cut.note(node.Sel.Name)
			if x, ok := node.X.(*ast.Ident); ok && p.imports[x.Name] != "" {
				add(ref{p.imports[x.Name], node.Sel.Name})
				p.noteImported(&cut, p.imports[x.Name], node.Sel.Name)
			}
			ast.Inspect(node.X, visit)
			return false
		case *ast.Ident:
			cut.note(node.Name)
			add(ref{name: node.Name})
			for _, importPath := range p.dotted {
				add(ref{importPath, node.Name})
				p.noteImported(&cut, importPath, node.Name)
			}
		}
		return true
	}
	for _, node := range nodes {
		ast.Inspect(node, visit)
	}
	cut.sum = h.sum()
	return cut
}

func (c *piece) note(name string) {
	switch name {
	case "FileLine", "Lshortfile", "Llongfile", "AddSource":
		c.seesLines = true
	case "AllocsPerRun", "AllocsPerOp", "ReadMemStats", "SetFinalizer", "AddCleanup":
		c.seesCost = true
	case "Executable":
		c.seesSelf = true
	}
}

// noteImported is for the names that are too common to mean anything as a field.
func (p *fileParser) noteImported(c *piece, importPath, name string) {
	switch name {
	case "Caller", "Callers":
		c.seesLines = true
	case "Stack": // elsewhere it reports a panic, from a function that most tests pass through
		c.seesLines = c.seesLines || strings.HasSuffix(p.path, "_test.go")
	case "Args":
		c.seesSelf = c.seesSelf || importPath == "os"
	}
}
