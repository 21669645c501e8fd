package pipeline

import (
	"encoding/xml"
	"os"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
	"pgregory.net/rapid"

	"github.com/sluice/sluice/checklist"
)

func TestUsersTextStaysTextInEveryFormat(t *testing.T) {
	pieces := []string{
		"a", " ", "\n", "\n\n", "\r", "\x00", "\x1b[31m", "\xff", "\uffff", "]]>", "<b>", "</pre>", "&amp;", `"`, "'",
		"::", "::error::", "%0A", ",", "```", "|", "![x](y)",
	}
	text := rapid.Map(rapid.SliceOf(rapid.SampledFrom(pieces)), func(s []string) string { return strings.Join(s, "") })
	rapid.Check(t, func(t *rapid.T) {
		row := checklist.Row{ID: text.Draw(t, "id"), Label: text.Draw(t, "label"), Result: failed(text.Draw(t, "detail"), byHand("x"+text.Draw(t, "fix")))}
		row.Kind = text.Draw(t, "kind")
		report := checklist.NewReport(row)

		var parsed struct {
			Failures []struct {
				Children []xml.Name `xml:",any"`
			} `xml:"testsuite>testcase>failure"`
		}
		if err := xml.Unmarshal(junit("run", &report), &parsed); err != nil || len(parsed.Failures) != 1 || parsed.Failures[0].Children != nil {
			t.Fatalf("JUnit: %v\n%s", err, junit("run", &report))
		}

		command := annotations(".", &report, nil)
		properties, _, _ := strings.Cut(strings.TrimPrefix(command, "::error "), "::")
		if strings.Count(command, "\n") != 1 || strings.Contains(command, "\r") || strings.ContainsAny(properties, ",:") {
			t.Fatalf("not one command with one property: %q", command)
		}

		summary, harmless := jobSummary("run", &report), checklist.NewReport(checklist.Row{Result: failed("", byHand("x"))})
		for _, structure := range []string{"<", "\n"} {
			if strings.Count(summary, structure) != strings.Count(jobSummary("run", &harmless), structure) {
				t.Fatalf("the text added a %q to the summary:\n%s", structure, summary)
			}
		}
	})
}

func TestPluginGoVersionIsThatOfTheModule(t *testing.T) {
	text, err := os.ReadFile("../../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	module, err := modfile.Parse("go.mod", text, nil)
	if err != nil || goLine(module) != pluginGoVersion {
		t.Errorf("go.mod says %s (%v), and pluginGoVersion %s", goLine(module), err, pluginGoVersion)
	}
}
