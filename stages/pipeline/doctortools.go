package pipeline

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/hook"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/internal/version"
)

const (
	mageModule = "github.com/magefile/mage"
	oldestMage = "v1.16.0" // the first with optional arguments
)

func (d *doctor) mage(ctx context.Context) checklist.Result {
	m := findMageSetup(d.repo.Root, d.files)
	if m.importer == "" {
		return skipped(kindUnused, "no magefile imports the plugin; the sluice binary has the same targets")
	}
	if m.module != nil && !m.knowsSluice() {
		return failed(m.importer+" imports Sluice, and go.mod does not say where that is", byHand(addReplace+", then `go mod tidy`."))
	}
	if m.hasMageTool() {
		return passed("go tool mage")
	}
	addTool := checklist.Fix{Command: "go get -tool " + mageModule, Why: "`go tool mage` is then the version that the plugin needs"}
	if _, err := exec.LookPath("mage"); err != nil {
		return warned("mage is not on PATH, and not a tool in go.mod", addTool)
	}
	for word := range strings.FieldsSeq(versionOf(ctx, "mage", "-version")) {
		if semver.IsValid(word) && semver.Compare(word, oldestMage) < 0 {
			return failed(fmt.Sprintf("mage is %s, and the plugin needs %s or newer", word, oldestMage), addTool)
		}
	}
	return passed("mage")
}

func (m mageSetup) hasMageTool() bool {
	return m.module != nil && slices.ContainsFunc(m.module.Tool, func(t *modfile.Tool) bool { return t.Path == mageModule })
}

func (d *doctor) hooks(ctx context.Context) checklist.Result {
	gitHooks, agentHooks, err := allHooks(ctx, d.repo)
	if err != nil {
		return refused(err)
	}
	var installed, absent []string
	for i, h := range slices.Concat(gitHooks, agentHooks) {
		switch ok, err := h.Installed(); {
		case err != nil:
			return refused(err)
		case ok:
			installed = append(installed, h.id)
		case i < len(gitHooks):
			absent = append(absent, h.id)
		}
	}
	install := checklist.Command(ctx, "pipeline:hooks")
	if len(installed) == 0 {
		return skipped(kindUnused, install+" installs them")
	}
	fix := checklist.Fix{Command: install, Why: "it installs the git hooks, and gives all hooks this version of Sluice"}
	binary := hook.Binary(d.repo)
	if binary == "" {
		return failed("there is no sluice binary for "+strings.Join(installed, ", ")+" to run", fix)
	}
	if theirs := versionOf(ctx, binary, "version"); theirs != "sluice "+version.Number {
		return warned(fmt.Sprintf("the hooks run %q, which shares no receipt with this version, %s", theirs, version.Number), fix)
	}
	if len(absent) > 0 {
		return warned("git does not call Sluice from "+strings.Join(absent, " or "), fix)
	}
	return passed(strings.Join(installed, ", "))
}

// versionOf returns the first line that a program prints, or "" if it fails to.
func versionOf(ctx context.Context, args ...string) string {
	out, _ := proc.Output(ctx, proc.Cmd{Args: args, Timeout: 30 * time.Second})
	return firstLine(string(out))
}
