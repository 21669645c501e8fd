package gotool

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/proc"
)

// Gofmt is one run of gofmt.
type Gofmt struct {
	GOROOT string // the toolchain whose gofmt judges
	Root   string
	Env    []string
	Args   []string
}

// Formats reports whether gofmt has a say on a slash-separated path.
func Formats(file string) bool { return strings.HasSuffix(file, ".go") && !Skipped(file) }

// Program returns the path of the toolchain's gofmt.
func (g Gofmt) Program() string { return filepath.Join(g.GOROOT, "bin", "gofmt") }

// Check fails if one of files, which are relative to Root, is not formatted or
// does not parse, and logs each. Generated files are passed over.
func (g Gofmt) Check(ctx context.Context, log io.Writer, files []string) (unformatted []string, err error) {
	var written []string
	for _, file := range files {
		if !isGenerated(filepath.Join(g.Root, file)) {
			written = append(written, "./"+file) // a name may start with a dash
		}
	}
	err = proc.EachBatch(written, func(batch []string) error {
		out, err := proc.Output(ctx, proc.Cmd{
			Args: slices.Concat([]string{g.Program(), "-l"}, g.Args, batch), Dir: g.Root, Env: g.Env, Stderr: log,
		})
		// gofmt lists in the order given, and a name may hold a newline.
		listed := string(out)
		for _, file := range batch {
			if rest, ok := strings.CutPrefix(listed, file+"\n"); ok {
				listed = rest
				unformatted = append(unformatted, file[2:])
				fmt.Fprintf(log, "%s:1: not formatted as gofmt would\n", file[2:])
			}
		}
		if err == nil && len(out) > 0 {
			return &proc.ExitError{Code: 1}
		}
		return err
	})
	return unformatted, err
}

func isGenerated(file string) bool {
	header, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.PackageClauseOnly|parser.ParseComments)
	return err == nil && ast.IsGenerated(header)
}
