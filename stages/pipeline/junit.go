package pipeline

import (
	"cmp"
	"fmt"
	"html"
	"strings"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/proc"
)

// junit returns a report as one test suite with a case for each row. It holds
// no time of day, so that equal reports give equal bytes.
func junit(name string, report *checklist.Report) []byte {
	var total int64
	for _, row := range report.Rows {
		total += row.DurationMS
	}
	totals := fmt.Sprintf(`name="%s" tests="%d" failures="%d" errors="%d" skipped="%d" time="%.3f"`, attribute(name),
		len(report.Rows), report.Counts.Failed, report.Counts.Errored, report.Counts.Skipped, float64(total)/1000)
	doc := fmt.Appendf(nil, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n  <testsuite %[1]s>\n", totals)
	for _, row := range report.Rows {
		doc = fmt.Appendf(doc, `    <testcase classname="%s" name="%s" time="%.3f">%s</testcase>`+"\n",
			attribute(name), attribute(row.ID), float64(row.DurationMS)/1000, outcome(row))
	}
	return append(doc, "  </testsuite>\n</testsuites>\n"...)
}

func outcome(row checklist.Row) string {
	message := attribute(firstLine(cmp.Or(row.Detail, row.Label)))
	problem := func(element string) string {
		return fmt.Sprintf(`<%s message="%s" type="%s">%s</%[1]s>`,
			element, message, attribute(cmp.Or(row.Kind, string(row.State))), markupText(account(row)))
	}
	switch row.State {
	case checklist.Failed:
		return problem("failure")
	case checklist.Errored:
		return problem("error")
	case checklist.Skipped:
		return `<skipped message="` + message + `"/>`
	case checklist.Warned:
		return "<system-out>" + markupText(account(row)) + "</system-out>"
	default:
		return ""
	}
}

// markupText escapes s for XML or HTML, less the characters that XML cannot hold.
func markupText(s string) string {
	s = strings.Map(func(r rune) rune {
		if r == 0xFFFE || r == 0xFFFF {
			return -1
		}
		return r
	}, proc.Plain(s))
	return html.EscapeString(s)
}

// attribute is [markupText] on one line.
func attribute(s string) string { return strings.ReplaceAll(markupText(s), "\n", "&#10;") }
