// Package bench measures Sluice against its peers and its targets. It times
// whole processes, side by side in one run, and prints medians and ratios as
// Markdown tables. It works in a scratch folder, and only reads a repository
// that it is given.
package bench

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/proc"
)

// Options says what to measure. The zero value is every suite that needs no repository.
type Options struct {
	Only  string // the suites to run, with commas between
	Repo  string // a Go repository, for the suites that need a real one
	Sizes string // numbers of files, with commas between
	Runs  int    // how often each command is timed; 0 for the suite's own number
	Seed  int
}

// suite is one group of measurements.
type suite struct {
	name      string
	needsRepo bool
	run       func(*session, context.Context) error
}

func suites() []suite {
	return []suite{
		{"peers", false, (*session).peers},
		{"mage", false, (*session).waysIn},
		{"plans", false, (*session).plans},
		{"sprint", false, (*session).sprint},
		{"stock", true, (*session).stock},
		{"edits", true, (*session).edits},
		{"faults", true, (*session).faults},
	}
}

// session is what the suites share.
type session struct {
	Options
	out          io.Writer
	source       string // Sluice's checkout
	scratch      string
	sluice, mage string // the binaries, built from source
}

// Run measures the Sluice in the current folder, and prints to out.
func Run(ctx context.Context, o Options, out io.Writer) error {
	chosen, err := o.choose()
	if err != nil {
		return err
	}
	s := &session{Options: o, out: out}
	if s.source, err = os.Getwd(); err != nil {
		return err
	}
	if s.scratch, err = os.MkdirTemp("", "sluice-bench-"); err != nil {
		return err
	}
	defer func() { _ = git.RemoveAll(s.scratch) }()
	bin := filepath.Join(s.scratch, "bin")
	s.sluice, s.mage = filepath.Join(bin, "sluice"), filepath.Join(bin, "mage")
	if err := s.do(ctx, s.source, "go", "build", "-o", bin+"/", "./cmd/sluice", "github.com/magefile/mage"); err != nil {
		return err
	}
	for _, suite := range chosen {
		if err := suite.run(s, ctx); err != nil {
			return fmt.Errorf("%s: %w", suite.name, err)
		}
	}
	return nil
}

func (o Options) choose() ([]suite, error) {
	var names []string
	for _, s := range suites() {
		names = append(names, s.name)
	}
	if o.Only == "" {
		return slices.DeleteFunc(suites(), func(s suite) bool { return s.needsRepo != (o.Repo != "") }), nil
	}
	var chosen []suite
	for name := range strings.SplitSeq(o.Only, ",") {
		i := slices.Index(names, name)
		if i < 0 {
			return nil, fault.Usage("there is no suite %q; there are %s", name, strings.Join(names, ", "))
		}
		if suites()[i].needsRepo && o.Repo == "" {
			return nil, fault.Usage("the suite %s needs -repo=PATH", name)
		}
		chosen = append(chosen, suites()[i])
	}
	return chosen, nil
}

// runs returns how often to time a command.
func (s *session) runs(usual int) int { return cmp.Or(s.Runs, usual) }

// do runs a command that prepares a measurement.
func (s *session) do(ctx context.Context, dir string, args ...string) error {
	tail := &proc.Tail{Max: 4 << 10}
	if err := proc.Run(ctx, proc.Cmd{Args: args, Dir: dir, Stdout: tail, Stderr: tail}); err != nil {
		return fmt.Errorf("%s: %w\n%s", proc.Quote(args...), err, tail)
	}
	return nil
}

// project makes a repository in the scratch folder, and commits files to it.
func (s *session) project(ctx context.Context, name string, files map[string]string) (string, error) {
	dir := filepath.Join(s.scratch, name)
	for file, text := range files {
		if err := write(filepath.Join(dir, file), text); err != nil {
			return "", err
		}
	}
	return dir, s.do(ctx, dir, proc.Shell(`git init -q -b main
		git config user.name bench; git config user.email bench@example.com; git config commit.gpgsign false; git config gc.auto 0
		git add -A; git commit -q -m start`)...)
}

func write(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o666)
}

// heading starts a table.
func (s *session) heading(title string, columns ...string) {
	fmt.Fprintf(s.out, "\n%s\n\n", title)
	s.row(columns...)
	fmt.Fprintln(s.out, "|"+strings.Repeat("---|", len(columns)))
}

func (s *session) row(cells ...string) { fmt.Fprintf(s.out, "| %s |\n", strings.Join(cells, " | ")) }
