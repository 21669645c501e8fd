package hook

import (
	"path"
	"slices"
	"strings"
)

const (
	blockStart = "# >>> sluice hook/1"
	blockEnd   = "# <<< sluice\n"
	keptSuffix = ".before-sluice"

	emptyScript   = "#!/bin/sh\n# Your own commands go here. They run before Sluice does.\n"
	wrapperScript = `#!/bin/sh
kept=$(CDPATH= cd -P "${0%/*}" && pwd)` + keptSuffix + `/${0##*/}
if [ -x "$kept" ]; then exec "$kept" "$@"; fi
`

	// findBinary prefers the repository's own copy, since the PATH of an editor
	// or a git client is seldom that of a terminal.
	findBinary = `sluice_bin="$(git rev-parse --git-common-dir)/sluice/bin/sluice"; [ -x "$sluice_bin" ] || sluice_bin=sluice`
)

// block returns the lines that go at the top of a hook. They run the script
// again, skipping themselves, so that its own commands come first, however
// they end: a formatter among them may change what is staged.
func (g Git) block() string {
	self := `"$0"`
	if g.husky {
		self = `sh -e "$0"`
	}
	read, feed := "", ""
	if g.Name == PrePush { // both need the list of refs
		read, feed = "  sluice_refs=$(cat; echo .)\n", `printf %s "${sluice_refs%.}" | `
	}
	return blockStart + `: runs the rest of this script, then Sluice.
# ` + "`sluice pipeline:hooks -remove`" + ` takes these lines out.
if [ "${SLUICE_HOOK-}" != "$PWD $0" ]; then
` + read + `  ` + feed + `SLUICE_HOOK="$PWD $0" ` + self + ` "$@" || exit
  ` + findBinary + `
  if ! command -v "$sluice_bin" >/dev/null; then
    echo "This hook needs sluice. Run its pipeline:hooks target, or pass --no-verify to git." >&2
    exit 1
  fi
  ` + feed + `"$sluice_bin" hook ` + g.Name + ` "$@"
  exit
fi
` + blockEnd
}

func withBlock(script, block string) string {
	if !strings.HasPrefix(script, "#!") {
		return block + script
	}
	shebang, rest, _ := strings.Cut(script, "\n")
	return shebang + "\n" + block + rest
}

func withoutBlock(script string) string {
	before, rest, _ := strings.Cut(script, blockStart)
	if _, after, ok := strings.Cut(rest, blockEnd); ok {
		return before + after
	}
	return script
}

// isShell reports whether a POSIX shell runs script, as it does one that names
// no interpreter.
func isShell(script string) bool {
	if strings.ContainsAny(script, "\x00\r") {
		return false
	}
	line, _, _ := strings.Cut(script, "\n")
	shebang, named := strings.CutPrefix(line, "#!")
	return !named || slices.ContainsFunc(strings.Fields(shebang), func(word string) bool {
		return slices.Contains([]string{"sh", "bash", "dash", "ksh", "zsh"}, path.Base(word))
	})
}
