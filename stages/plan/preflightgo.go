package plan

import (
	"context"
	"fmt"
	"go/version"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/glob"
	"github.com/sluice/sluice/internal/gotool"
	"github.com/sluice/sluice/internal/proc"
)

// modules returns the Go modules of the tree that no check excludes.
func (in *inspection) modules(ctx context.Context) ([]gotool.Module, error) {
	tree, err := git.Open(ctx, in.Tree)
	if err != nil {
		return nil, err
	}
	files, err := tree.Paths(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", "go.mod", "*/go.mod")
	files, _ = gotool.ModuleFiles(os.DirFS(tree.Root), existing(tree.Root, files...))
	files = slices.DeleteFunc(files, func(file string) bool {
		return slices.ContainsFunc(in.Config.Checks, func(c config.Check) bool { return glob.Set(c.Exclude).Match(file) })
	})
	// Preflight repairs nothing, so the go command may not download.
	return gotool.Modules(tree.Root, files, append(proc.Environ(), "GOPROXY=off", "GONOPROXY=none")), err
}

func goDependencies(ctx context.Context, modules []gotool.Module) []*rollUp {
	absent := newRollUp(Blocker, "Go dependencies are missing", "Run `go mod download` in each of these modules.")
	toolchain := newRollUp(Warning, "The Go toolchain is not the one that go.mod asks for", "Install that version, or let GOTOOLCHAIN=auto fetch it.")
	for _, m := range modules {
		file := path.Join(m.Dir, "go.mod")
		text, _ := os.ReadFile(under(m.Root, file))
		manifest, err := modfile.Parse(file, text, nil)
		if err != nil {
			continue // the full tier's to report
		}
		settings, err := proc.Output(ctx, m.Cmd("env", "GOVERSION", "GOMODCACHE"))
		if err != nil {
			toolchain.add(file, file+": "+err.Error(), file)
			continue
		}
		release, cache, _ := strings.Cut(strings.TrimSpace(string(settings)), "\n")
		release, _, _ = strings.Cut(release, " ")
		if want := wantedToolchain(manifest); version.IsValid(release) && version.Compare(release, want) < 0 {
			toolchain.add(file, fmt.Sprintf("%s asks for %s, and this is %s", file, want, release), file)
		}
		if !allCached(manifest, cache) {
			for _, problem := range unresolvedImports(ctx, m) {
				absent.add(file, file+": "+problem, file)
			}
		}
	}
	return []*rollUp{absent, toolchain}
}

func wantedToolchain(manifest *modfile.File) string {
	want := ""
	if manifest.Go != nil {
		want = "go" + manifest.Go.Version
	}
	if manifest.Toolchain != nil && version.Compare(manifest.Toolchain.Name, want) > 0 {
		want = manifest.Toolchain.Name
	}
	return want
}

// allCached spares the usual project a listing of all its packages. False proves
// nothing: a requirement may be vendored, replaced or unused.
func allCached(manifest *modfile.File, cache string) bool {
	var wanted []module.Version
	for _, r := range manifest.Require {
		wanted = append(wanted, r.Mod)
	}
	for _, r := range manifest.Replace {
		if r.New.Version != "" {
			wanted = append(wanted, r.New)
		}
	}
	return !slices.ContainsFunc(wanted, func(m module.Version) bool {
		dir, _ := module.EscapePath(m.Path) // what does not escape is not found
		release, _ := module.EscapeVersion(m.Version)
		return !isFolder(cache, dir+"@"+release)
	})
}

// unresolvedImports lists what the module and its tests import but would have
// to download. Any other problem is the full tier's to report.
func unresolvedImports(ctx context.Context, m gotool.Module) []string {
	out, err := proc.Output(ctx, m.Cmd("list", "-e", "-deps", "-test", "-f", "{{with .Error}}{{$.ImportPath}}: {{.Err}}{{end}}", "./..."))
	return slices.DeleteFunc(strings.Split(fmt.Sprintln(string(out), err), "\n"), func(line string) bool { return !strings.Contains(line, "GOPROXY=off") })
}
