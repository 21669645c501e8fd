package page

import (
	"strings"
	"time"

	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/phrase"
)

const (
	maxDiffBytes = 48 << 10
	maxDiffLines = 1500
	maxChecks    = 50
)

func (p *page) diff(a *ledger.Attempt, open bool) {
	command := "git diff " + abbreviate(a.Base) + " " + abbreviate(a.Commit)
	if p.Len() > roomForDiffs {
		p.add(`<p class="note">The diff is left out, to keep this page small: <code>%s</code></p>`, command)
		return
	}
	patch, whole, err := p.Diff(a.Base, a.Commit, maxDiffBytes)
	switch {
	case err != nil:
		p.add(`<p class="note">The diff cannot be shown: <code>%s</code> failed (%s).</p>`, command, err)
		return
	case patch == "":
		p.add(`<p class="note">No file was changed.</p>`)
		return
	}
	lines := strings.Split(strings.TrimSuffix(patch, "\n"), "\n")
	cut := !whole || len(lines) > maxDiffLines

	var body document
	count := body.patch(lines[:min(len(lines), maxDiffLines)])
	p.add(`<details%s><summary>Diff <span class="aside">`, openIf(open && !cut))
	if cut {
		p.add("its start: ")
	}
	p.add(`%s <ins>+%d</ins> <del>−%d</del></span></summary><div class="diff"><pre>%s</pre></div>`,
		phrase.Count(count.files, "file"), count.added, count.removed, markup(body.String()))
	if cut {
		p.add(`<p class="note">For the rest: <code>%s</code></p>`, command)
	}
	p.add("</details>")
}

type diffCount struct{ files, added, removed int }

func (d *document) patch(lines []string) (count diffCount) {
	inHunk := false // only there can a line start with "---" and be content
	for _, line := range lines {
		switch names, isFile := strings.CutPrefix(line, "diff --git "); {
		case isFile:
			inHunk = false
			count.files++
			d.add("<b>%s</b>", fileName(names))
		case strings.HasPrefix(line, "@@"):
			inHunk = true
			d.add("<i>%s</i>", line)
		case !inHunk:
			if !strings.HasPrefix(line, "index ") && !strings.HasPrefix(line, "--- ") && !strings.HasPrefix(line, "+++ ") {
				d.add("<i>%s</i>", line)
			}
		case strings.HasPrefix(line, "+"):
			count.added++
			d.add("<ins>%s</ins>", prose(line))
		case strings.HasPrefix(line, "-"):
			count.removed++
			d.add("<del>%s</del>", prose(line))
		default:
			d.add("<span>%s</span>", prose(line))
		}
	}
	return count
}

// fileName turns "a/NAME b/NAME" into NAME, and leaves a rename as it is.
func fileName(names string) string {
	if name, ok := strings.CutPrefix(names[:len(names)/2], "a/"); ok && names == "a/"+name+" b/"+name {
		return name
	}
	return names
}

func (p *page) receipt(path string) {
	if path == "" {
		return
	}
	r := p.Receipt(path)
	if r == nil {
		p.add(`<p class="note">The receipt is no longer in the store: <code>%s</code></p>`, prose(path))
		return
	}
	p.add("<details><summary>Receipt ")
	p.badge(strings.ToLower(string(r.Status)))
	p.add(`<span class="aside">%s tier, %s, for <code>%s</code></span></summary>`, r.Tier, phrase.Count(len(r.Checks), "check"), abbreviate(r.InputDigest.String()))
	p.add("<table><tr><th>Check<th>Status<th>Command<th>Time")
	for _, check := range r.Checks[:min(len(r.Checks), maxChecks)] {
		took := duration(time.Duration(check.DurationMS) * time.Millisecond)
		if check.Reused {
			took = "reused"
		}
		p.add("<tr><td>%s<td>", check.ID)
		p.badge(strings.ToLower(string(check.Status)))
		p.add("<td><code>%s</code><td>%s", check.Cmd, took)
	}
	p.add("</table>")
	p.omitted(len(r.Checks)-maxChecks, "more checks")
	p.add(`<p class="note">Completed %s. <code>%s</code></p></details>`, p.date(r.CompletedAt), prose(path))
}
