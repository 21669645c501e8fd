package pipeline

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/stages/check"
)

// annotations returns a workflow command for each finding of each problem, or
// for the whole problem where it points at no file.
func annotations(root string, report *checklist.Report, findings []check.Finding) string {
	message := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\n", "%0A", ":", "%3A", ",", "%2C")
	var commands strings.Builder
	for _, row := range problems(report) {
		level, title := "error", property.Replace(proc.Plain(row.ID))
		if row.State == checklist.Warned {
			level = "warning"
		}
		found := slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool {
			_, err := os.Lstat(filepath.Join(root, f.File))
			return f.Check != row.ID || !filepath.IsLocal(f.File) || err != nil
		})
		for _, f := range found {
			fmt.Fprintf(&commands, "::%s file=%s,line=%d,title=%s::%s\n", level,
				property.Replace(proc.Plain(f.File)), f.Line, title, message.Replace(proc.Plain(cmp.Or(f.Message, row.Label))))
		}
		if len(found) == 0 {
			fmt.Fprintf(&commands, "::%s title=%s::%s\n", level, title, message.Replace(proc.Plain(account(row))))
		}
	}
	return commands.String()
}

func problems(report *checklist.Report) (rows []checklist.Row) {
	for _, row := range report.Rows {
		if row.State != checklist.Passed && row.State != checklist.Skipped {
			rows = append(rows, row)
		}
	}
	return rows
}

// maxSummary keeps well within the 1 MiB past which GitHub drops a step's summary.
const maxSummary = 256 << 10

// jobSummary returns a report as HTML blocks with no blank line inside. GitHub
// reads no Markdown in those, so escaping for HTML is all that users' text needs.
func jobSummary(name string, report *checklist.Report) string {
	marks := map[checklist.State]string{
		checklist.Passed: "✅", checklist.Warned: "⚠️", checklist.Failed: "❌", checklist.Errored: "💥", checklist.Skipped: "➖",
	}
	var b strings.Builder
	fmt.Fprintf(&b, "\n<h3>%s %s: %s</h3>\n\n", marks[report.Verdict], attribute(name), attribute(report.Summary))
	b.WriteString("<table>\n<tr><th>Check</th><th>Result</th><th>Time</th></tr>\n")
	for _, row := range report.Rows {
		state := string(row.State)
		if row.Kind != "" {
			state += " (" + row.Kind + ")"
		}
		fmt.Fprintf(&b, "<tr><td><code>%s</code></td><td>%s %s</td><td>%.1f s</td></tr>\n",
			attribute(row.ID), marks[row.State], attribute(state), float64(row.DurationMS)/1000)
	}
	b.WriteString("</table>\n\n")
	for _, row := range problems(report) {
		detail := fmt.Sprintf("<details open><summary><code>%s</code></summary><pre>%s</pre></details>\n\n", attribute(row.ID), attribute(account(row)))
		if b.Len()+len(detail) > maxSummary {
			b.WriteString("<p>The other problems are in the step's log.</p>\n\n")
			break
		}
		b.WriteString(detail)
	}
	return b.String()
}
