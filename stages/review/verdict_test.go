package review

import (
	"strings"
	"testing"
)

func TestOnlyAPlainApprovalApproves(t *testing.T) {
	const yes, no = `{"passed": true}`, `{"passed": false, "summary": "No."}`
	for answer, want := range map[string]string{
		yes:                                     "approved",
		"Verdict: " + yes:                       "approved",
		"func f() {\n```json\n" + yes + "\n```": "approved",
		"":                                      "undecided",
		"LGTM, passed":                          "undecided",
		`{"passed": "true"}`:                    "undecided",
		`{"passed": null}`:                      "undecided",
		`{"passed": true`:                       "undecided",
		`{"example": ` + yes + "}":              "undecided",
		"I would print " + yes + " if so.":      "undecided",
		`{"passed": false, "summary": "A "race".", "criteria": [` + "\n" + yes + "\n]}": "undecided",
		yes + "\n" + `{"passed": false, "summary": "Cut sh`:                             "undecided",
		answerForm:                       "undecided",
		strings.Repeat(`{"a":`, 200_000): "undecided",
		no + "\n" + yes:                  "No.",
		yes + "\n" + no:                  "No.",
		`{"passed": false, "summary": "No.", "issues": ["Slow.", {"file": "a.go", "line": "3-5", "description": "Racy."}]}`: "No.\n- Slow.\n- a.go:3: Racy.",
	} {
		verdict := parse(answer)
		got := verdict.String()
		if verdict.Passed {
			got = "approved"
		} else if !verdict.Decided {
			got = "undecided"
		}
		if got != want {
			t.Errorf("%.80q is read as %q, want %q", answer, got, want)
		}
	}
}
