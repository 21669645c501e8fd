package reach

import (
	"runtime"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/gotool"
)

// withoutCoverage drops the flags that would write a profile of a few tests
// over that of them all.
func withoutCoverage(args []string) (kept []string) {
	for i := 0; i < len(args); i++ {
		switch {
		case args[i] == "-args":
			return append(kept, args[i:]...)
		case !gotool.HasFlag(args[i:i+1], "cover", "covermode", "coverpkg", "coverprofile"):
			kept = append(kept, args[i])
		case !strings.Contains(args[i], "=") && !gotool.HasFlag(args[i:i+1], "cover"):
			i++
		}
	}
	return kept
}

// canProbe reports whether every flag is one that is known to mean the same
// for a probed binary that runs some of its tests.
func canProbe(settings gotool.Settings, args []string) bool {
	return runtime.GOOS != "windows" && settings["GOOS"] == runtime.GOOS && settings["GOARCH"] == settings["GOHOSTARCH"] &&
		!slices.ContainsFunc(slices.Concat(args, strings.Fields(settings["GOFLAGS"])), func(arg string) bool {
			return strings.HasPrefix(arg, "-") && !gotool.HasFlag([]string{arg},
				"buildvcs", "count", "cpu", "failfast", "fullpath", "ldflags", "mod", "modcacherw", "p", "parallel",
				"race", "short", "shuffle", "skip", "tags", "timeout", "trimpath", "v", "vet")
		})
}
