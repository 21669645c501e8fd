package plan

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/atomicfile"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/jsondoc"
)

// writeBuildCheck writes the report in the layout that Ridgeline's tools read.
func (in *inspection) writeBuildCheck(r *PreflightResult, place, tally string, outcomes []outcome) error {
	r.File = path.Join(git.ReportFolder, git.BuildCheckFile)
	if place != "" && isRidgelineBuild(in.repo.Root, place) {
		r.File, r.Build = path.Join(place, git.BuildCheckFile), path.Base(place)
	} else if _, err := in.repo.ReportDir(); err != nil {
		return err
	}

	var w strings.Builder
	fmt.Fprintf(&w, "---\nstatus: %s\ntimestamp: %s\nbuild: %s\ncheck_kind: build\n---\n",
		r.Status, time.Now().UTC().Format(time.RFC3339), yamlScalar(cmp.Or(r.Build, "none")))
	writeSection(&w, "Summary", tally+".")
	for _, kind := range []struct {
		severity Severity
		heading  string
	}{{Blocker, "Blockers"}, {Warning, "Warnings"}, {Recommendation, "Recommendations"}} {
		var body strings.Builder
		for _, f := range r.Findings {
			if f.Severity == kind.severity {
				f.writeMarkdown(&body)
			}
		}
		writeSection(&w, kind.heading, body.String())
	}
	var checked strings.Builder
	for i, row := range r.Rows {
		fmt.Fprintf(&checked, "%d. %s (%s): %s\n", i+1, row.ID, row.State, codeSpan(cmp.Or(outcomes[i].checked, row.Detail)))
	}
	writeSection(&w, "What was checked", checked.String())
	var artifacts strings.Builder
	for _, file := range in.artifacts() {
		fmt.Fprintf(&artifacts, "- %s\n", codeSpan(file))
	}
	writeSection(&w, "Raw artifacts", artifacts.String())

	if err := atomicfile.Write(under(in.repo.Root, r.File), []byte(w.String())); err != nil {
		return fmt.Errorf("writing %s: %w", r.File, err)
	}
	return nil
}

func (in *inspection) artifacts() []string {
	var files []string
	if in.Sprint != nil {
		files = append(files, in.Sprint.Path)
		if state := in.Sprint.MarkFile; state != "" && state != in.Sprint.Path {
			files = append(files, state)
		}
	}
	if in.baseline != nil && in.baseline.Receipt != "" {
		files = append(files, in.baseline.Receipt)
	}
	return files
}

func writeSection(w io.Writer, heading, body string) {
	fmt.Fprintf(w, "\n## %s\n\n%s\n", heading, cmp.Or(strings.TrimSpace(body), "(none)"))
}

// writeMarkdown puts all that came from a plan or a tool in code spans, so that
// none of it can pass for a heading or for HTML.
func (f Finding) writeMarkdown(w io.Writer) {
	prose := strings.NewReplacer("<", `\<`, "](", `]\(`)
	fmt.Fprintf(w, "### [%s] %s\n\n- **Severity:** %s\n- **Location:** %s\n- **Evidence:**\n", f.ID, prose.Replace(oneLine(f.Title)), f.Severity, codeSpan(f.Location))
	for _, line := range f.Evidence {
		fmt.Fprintf(w, "  > %s\n", codeSpan(line))
	}
	touches := make([]string, len(f.Touches))
	for i, file := range f.Touches {
		touches[i] = codeSpan(file)
	}
	fmt.Fprintf(w, "- **Suggested fix:** %s\n- **Touches:** %s\n\n", prose.Replace(oneLine(f.Fix)), cmp.Or(strings.Join(touches, ", "), "(none)"))
}

func codeSpan(text string) string {
	text = oneLine(text)
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	ticks := "``"
	for strings.Contains(text, ticks) {
		ticks += ticks
	}
	return ticks + " " + text + " " + ticks
}

// yamlScalar quotes all but the plainest names. A JSON string is a YAML one.
func yamlScalar(s string) string {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	lower := strings.ToLower(s)
	if strings.Trim(lower, letters+"0123456789-_./") == "" && strings.IndexAny(lower, letters) == 0 && !isOneOf(lower, "true false null yes no on off") {
		return s
	}
	return jsondoc.Quote(s)
}
