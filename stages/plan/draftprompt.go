package plan

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/sluice/sluice/internal/phrase"
)

// sprintLayout shows the format. Its verb is the sprint's number.
const sprintLayout = `# Sprint %[1]d: <theme>

## Goal
<what works when the sprint is over>

## STORY-%[1]d.1: <title>
**Depends on**: <none, or ids with commas between>

### Files to Create/Modify
- ` + "`<path>`" + ` — <create or modify>

### Implementation Instructions
1. <step>

### Acceptance Criteria
- [ ] <what someone does, and what they then see>

### Verification Command
` + "```bash\n<commands that fail now, and pass when the story is done>\n```" + `

## Sprint Verification
` + "```bash\n<commands that judge the whole sprint>\n```\n"

func (d *drafting) prompt(problems []string) string {
	var w strings.Builder
	fmt.Fprintf(&w, "Plan the next sprint of this repository, and write the plan to %s.\n\n", d.file)
	w.WriteString("Read the code first. Implement nothing: that file is all that will be kept.\n")
	fmt.Fprintf(&w, "\n# The goal\n\n%s\n", strings.TrimSpace(d.Goal))

	if files := d.readingList(); len(files) > 0 {
		w.WriteString("\n# Read these too\n\n")
		for _, file := range files {
			fmt.Fprintf(&w, "- %s\n", file)
		}
	}
	var checks []string
	for _, c := range d.Config.Checks {
		checks = append(checks, cmp.Or(oneLine(c.Run), string(c.Use)))
	}
	fmt.Fprintf(&w, `
# What makes a good plan

- A coding agent will do each story alone, knowing only that story and the repository. Keep stories small, and name real paths and signatures.
- After every story these checks must pass: %s.
- Declare only true dependencies, since the other stories may run side by side. A story may depend on one of an earlier sprint.
- Every story has criteria, and each names something observable. "Works correctly", "is fast" and the like are refused.
- Commands run as written, from the root of the repository, under bash -e -o pipefail.

# The format

Repeat the story's section for each story.

`, strings.Join(checks, "; "))
	fmt.Fprintf(&w, "````markdown\n"+sprintLayout+"````\n", d.number)

	if len(problems) > 0 {
		fmt.Fprintf(&w, "\n# Your last draft was refused\n\nMend all of this in %s:\n\n- %s\n", d.file, phrase.Abridge(problems, "\n- ", 50))
	}
	return w.String()
}
