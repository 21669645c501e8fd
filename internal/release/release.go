// Package release packs the sluice binary for people who have no Go. The same
// source and toolchain give the same bytes, so anyone can check a checksum by
// building again.
package release

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/sluice/sluice/internal/atomicfile"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/internal/version"
)

// Checksums is the file that lists the archives, as sha256sum does.
const Checksums = "checksums.txt"

// Platform is a GOOS and a GOARCH.
type Platform struct{ OS, Arch string }

// Supported returns the platforms of a release.
func Supported() []Platform {
	return []Platform{{"darwin", "amd64"}, {"darwin", "arm64"}, {"linux", "amd64"}, {"linux", "arm64"}}
}

// Options say what to build, and where to.
type Options struct {
	Source    string // the root of Sluice's module
	Out       string
	Platforms []Platform
	// KeepPaths leaves this machine's paths in the binary. It is for tests,
	// which then share the build cache with an ordinary build.
	KeepPaths bool
}

// Build writes an archive for each platform, then [Checksums], and returns
// their paths. It writes nothing unless every platform builds.
func Build(ctx context.Context, o Options) ([]string, error) {
	documents, err := readDocuments(o.Source)
	if err != nil {
		return nil, err
	}
	var outputs []file
	var sums []byte
	for _, platform := range o.Platforms {
		binary, err := compile(ctx, o, platform)
		if err != nil {
			return nil, fmt.Errorf("building for %s/%s: %w", platform.OS, platform.Arch, err)
		}
		folder := fmt.Sprintf("sluice_%s_%s_%s", version.Number, platform.OS, platform.Arch)
		archive, err := pack(folder, append([]file{{name: "sluice", data: binary, executable: true}}, documents...))
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, file{name: folder + ".tar.gz", data: archive})
		sums = fmt.Appendf(sums, "%x  %s.tar.gz\n", sha256.Sum256(archive), folder)
	}
	var paths []string
	for _, output := range append(outputs, file{name: Checksums, data: sums}) {
		path := filepath.Join(o.Out, output.name)
		if err := atomicfile.Write(path, output.data); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func compile(ctx context.Context, o Options, platform Platform) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "sluice-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	binary := filepath.Join(scratch, "sluice")
	_, err = proc.Output(ctx, proc.Cmd{
		Args: []string{"go", "build", "-trimpath=" + strconv.FormatBool(!o.KeepPaths), "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "./cmd/sluice"},
		Dir:  o.Source,
		// The builder's own settings must not narrow where the binary runs.
		Env: append(proc.Environ(), "GOOS="+platform.OS, "GOARCH="+platform.Arch,
			"CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=-mod=readonly", "GOWORK=off"),
	})
	if err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}

// readDocuments returns the manual, which travels with the binary.
func readDocuments(source string) ([]file, error) {
	tree := os.DirFS(source)
	pages, _ := fs.Glob(tree, "docs/*.md") // only a bad pattern fails
	var documents []file
	for _, name := range append([]string{"CHANGELOG.md", "LICENSE", "README.md"}, pages...) {
		data, err := fs.ReadFile(tree, name)
		if err == nil {
			documents = append(documents, file{name: name, data: data})
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return documents, nil
}
