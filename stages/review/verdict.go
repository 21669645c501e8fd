package review

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/proc"
)

const (
	maxIssues     = 50
	maxIssueRunes = 2000
)

// parse finds the verdict in a reviewer's answer. An objection that is no valid
// JSON still voids an approval, which may be a mere part of it.
func parse(answer string) Verdict {
	verdict := scan(answer)
	if verdict.Passed && regexp.MustCompile(`(?i)["']passed["']\s*:\s*["']?false`).MatchString(answer) {
		return Verdict{}
	}
	return verdict
}

// scan reads the answer's objects. One that is merely quoted inside a sentence
// approves nothing, and an objection beats an approval.
func scan(answer string) (verdict Verdict) {
	for at := 0; ; {
		start := strings.IndexByte(answer[at:], '{')
		if start < 0 {
			return verdict
		}
		start += at
		var object json.RawMessage
		var syntax *json.SyntaxError
		if err := json.NewDecoder(strings.NewReader(answer[start:])).Decode(&object); errors.As(err, &syntax) {
			at = start + max(int(syntax.Offset)-1, 1)
			continue
		} else if err != nil {
			return verdict
		}
		at = start + len(object)
		found := decode(object)
		rest := strings.TrimLeft(answer[at:], " \t\r`")
		switch endsLine := rest == "" || rest[0] == '\n'; {
		case !found.Decided:
		case !found.Passed, endsLine && (verdict.Passed || !verdict.Decided):
			verdict = found
		}
	}
}

func decode(object []byte) Verdict {
	var answer struct {
		Passed  *bool
		Summary string
		Issues  []issue
	}
	if json.Unmarshal(object, &answer) != nil || answer.Passed == nil {
		return Verdict{}
	}
	verdict := Verdict{Decided: true, Passed: *answer.Passed, Summary: tidy(answer.Summary), Issues: []ledger.Issue{}}
	for _, i := range answer.Issues[:min(len(answer.Issues), maxIssues)] {
		verdict.Issues = append(verdict.Issues, ledger.Issue(i))
	}
	if !verdict.Passed {
		verdict.Summary = cmp.Or(verdict.Summary, "the reviewer objects")
	}
	return verdict
}

// issue takes what models write for one: a sentence, or a line such as "12-14".
type issue ledger.Issue

func (i *issue) UnmarshalJSON(data []byte) error {
	var fields struct {
		File, Description string
		Line              json.RawMessage
	}
	if json.Unmarshal(data, &fields.Description) != nil {
		if err := json.Unmarshal(data, &fields); err != nil {
			return err
		}
	}
	first, _, _ := strings.Cut(strings.Trim(string(fields.Line), `"`), "-")
	i.Line, _ = strconv.Atoi(first)
	i.File, i.Description = tidy(fields.File), tidy(fields.Description)
	return nil
}

func tidy(text string) string {
	return fmt.Sprintf("%.*s", maxIssueRunes, strings.TrimSpace(proc.Plain(text)))
}
