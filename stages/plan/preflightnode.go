package plan

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/jsondoc"
	"github.com/sluice/sluice/internal/phrase"
	"github.com/sluice/sluice/internal/proc"
)

const nodeManifest = "package.json"

// nodeDependencies wants the development dependencies only where a check or a
// verification runs Node: many projects keep a package.json for a formatter alone.
func (in *inspection) nodeDependencies(manifest jsondoc.Value) *rollUp {
	found := newRollUp(Blocker, "Node dependencies are not installed",
		"Install them, as with `npm ci`. A sprint works in a new worktree, so also put that command in setup under [sprint] in "+config.FileName+".")
	if len(existing(in.Tree, ".pnp.cjs")) > 0 { // Yarn keeps no node_modules
		return found
	}
	wanted := manifest.Get("dependencies").Items
	scripts := in.verifications()
	for _, c := range in.Config.Checks {
		scripts = append(scripts, c.Run)
	}
	if slices.ContainsFunc(scripts, runsNode) {
		wanted = slices.Concat(wanted, manifest.Get("devDependencies").Items)
	}
	var absent []string
	for _, dependency := range wanted {
		if _, err := os.Stat(under(in.Tree, path.Join("node_modules", dependency.Key))); err != nil {
			absent = append(absent, dependency.Key)
		}
	}
	if len(absent) > 0 {
		found.add(nodeManifest, "node_modules lacks "+phrase.Abridge(absent, ", ", 20), nodeManifest)
	}
	return found
}

func runsNode(script string) bool {
	programs, _ := proc.Programs(script) // one that does not parse is reported elsewhere
	return slices.ContainsFunc(programs, func(program string) bool {
		return isOneOf(program, "node npm npx pnpm yarn bun bunx") || strings.Contains(program, "node_modules/")
	})
}

func nodeVersion(ctx context.Context, tree string, manifest jsondoc.Value) *rollUp {
	found := newRollUp(Warning, "Node is not the version that package.json asks for", "Install a version that engines.node allows.")
	want := manifest.Get("engines").Get("node").Text
	if want == "" {
		return found
	}
	out, err := proc.Output(ctx, proc.Cmd{Args: []string{"node", "--version"}, Dir: tree, Timeout: time.Minute})
	if err != nil {
		found.add(nodeManifest, fmt.Sprintf("engines.node is %q, and node --version gives: %v", want, err), nodeManifest)
	} else if have := oneLine(string(out)); !satisfies(have, want) {
		found.add(nodeManifest, fmt.Sprintf("engines.node is %q, and this is %s", want, have), nodeManifest)
	}
	return found
}

// satisfies reports whether a version is in one of npm's ranges.
func satisfies(version, ranges string) bool {
	have := versionNumbers(version)
	for alternative := range strings.SplitSeq(ranges, "||") {
		if low, high, isSpan := strings.Cut(alternative, " - "); isSpan {
			alternative = ">=" + strings.TrimSpace(low) + " <=" + strings.TrimSpace(high)
		}
		terms := strings.Fields(strings.NewReplacer("= ", "=", "> ", ">", "< ", "<").Replace(alternative))
		if !slices.ContainsFunc(terms, func(term string) bool { return !meets(have, term) }) {
			return true
		}
	}
	return false
}

func meets(have []int, term string) bool {
	number := strings.TrimLeft(term, "<>=^~")
	want := versionNumbers(number)
	order := func(parts int) int {
		parts = min(parts, len(have), len(want))
		return slices.Compare(have[:parts], want[:parts])
	}
	switch whole := order(len(want)); strings.TrimSuffix(term, number) {
	case ">=":
		return whole >= 0
	case ">":
		return whole > 0
	case "<=":
		return whole <= 0
	case "<":
		return whole < 0
	case "^":
		return whole >= 0 && order(1) == 0
	case "~":
		return whole >= 0 && order(2) == 0
	default:
		return whole == 0
	}
}

// versionNumbers reads "v20.11.x" as 20, 11.
func versionNumbers(version string) []int {
	var numbers []int
	for part := range strings.SplitSeq(strings.TrimPrefix(version, "v"), ".") {
		n, err := strconv.Atoi(part)
		if err != nil {
			break
		}
		numbers = append(numbers, n)
	}
	return numbers
}
