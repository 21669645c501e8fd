package reach

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// receiverName returns the name of the package's own type that expr stands
// for or points to, or "".
func receiverName(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.StarExpr:
		return receiverName(expr.X)
	case *ast.ParenExpr:
		return receiverName(expr.X)
	case *ast.IndexExpr:
		return receiverName(expr.X)
	case *ast.IndexListExpr:
		return receiverName(expr.X)
	}
	return ""
}

// isTestName reports whether go test takes decl for a test or a fuzz target.
func isTestName(decl *ast.FuncDecl) bool {
	name := decl.Name.Name
	if params := decl.Type.Params.List; name == "TestMain" {
		return len(params) == 1 && pointsTo(params[0].Type, "T")
	}
	return hasKind(name, "Test") || hasKind(name, "Fuzz")
}

func hasKind(name, prefix string) bool {
	rest, ok := strings.CutPrefix(name, prefix)
	first, _ := utf8.DecodeRuneInString(rest)
	return ok && !unicode.IsLower(first)
}

func pointsTo(expr ast.Expr, name string) bool {
	star, ok := expr.(*ast.StarExpr)
	if !ok {
		return false
	}
	if selector, ok := star.X.(*ast.SelectorExpr); ok {
		return selector.Sel.Name == name
	}
	return receiverName(star.X) == name
}

// callsParallel reports whether decl itself, not a subtest, calls Parallel.
func callsParallel(decl *ast.FuncDecl) bool {
	params := decl.Type.Params.List
	if len(params) == 0 || len(params[0].Names) == 0 {
		return false
	}
	return evaluates(decl.Body, func(node ast.Node) bool {
		selector, ok := node.(*ast.SelectorExpr)
		return ok && selector.Sel.Name == "Parallel" && receiverName(selector.X) == params[0].Names[0].Name
	})
}

// hasEffects reports whether evaluating expr can call code, block or panic.
func hasEffects(expr ast.Expr) bool {
	return evaluates(expr, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr, *ast.IndexExpr, *ast.SliceExpr, *ast.TypeAssertExpr, *ast.StarExpr:
			return true
		case *ast.SelectorExpr:
			_, isName := node.X.(*ast.Ident)
			return !isName
		case *ast.UnaryExpr:
			return node.Op == token.ARROW
		case *ast.BinaryExpr:
			return slices.Contains([]token.Token{token.QUO, token.REM, token.SHL, token.SHR}, node.Op)
		}
		return false
	})
}

// evaluates reports whether root holds a match outside function literals and
// the types of composite literals.
func evaluates(root ast.Node, match func(ast.Node) bool) (found bool) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch node.(type) {
		case *ast.FuncLit, *ast.ArrayType, *ast.MapType, *ast.StructType:
			return false
		}
		found = found || match(node)
		return !found
	})
	return found
}

// outputComment returns a filter that keeps directives, and the last comment
// of an example, which is the output that it must print.
func outputComment(file *ast.File, example *ast.FuncDecl) func(string) bool {
	var last []*ast.Comment
	for _, group := range file.Comments {
		if example.Body.Pos() < group.Pos() && group.End() < example.Body.End() {
			last = group.List
		}
	}
	return func(comment string) bool {
		return isDirective(comment) || slices.ContainsFunc(last, func(c *ast.Comment) bool { return c.Text == comment })
	}
}
