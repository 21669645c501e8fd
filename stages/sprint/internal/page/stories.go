package page

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/phrase"
)

func (p *page) details(stories []*ledger.Story) {
	p.add("<section><h2>Stories</h2>\n")
	shown := 0
	for ; shown < len(stories) && p.Len() < roomForDetail; shown++ {
		p.story(stories[shown])
	}
	p.omitted(len(p.Record.Stories)-shown, "more stories")
	p.add("</section>")
}

func (p *page) story(s *ledger.Story) {
	// Links aim inside the element, because only that makes a browser open it.
	p.add(`<details class="card"%s><summary>`, openIf(s.Status == ledger.Escalated || s.Status == ledger.Running))
	p.badge(string(s.Status))
	p.add(`<span class="name"><b>%s</b> %s</span>`, s.ID, s.Title)
	if len(s.Attempts) > 0 {
		p.add(`<span class="aside">%s%s</span>`, phrase.Count(len(s.Attempts), "attempt"), cost(s.Total()))
	}
	p.add(`</summary><div id="s%d"><p class="facts">`, p.anchors[s])
	for _, fact := range []struct {
		holds       bool
		label, code string
	}{
		{s.Unverified, "Unverified: it has no verification command, and was not reviewed", ""},
		{s.Fix, "A fix that Sluice asked for", ""},
		{s.Dropped, "No longer in the plan", ""},
		{len(s.Attempts) == 0, "No attempt is on record", ""},
		{len(s.DependsOn) > 0, "Depends on", strings.Join(s.DependsOn, ", ")},
		{s.Status == ledger.Done && s.Commit != "", "Commit", abbreviate(s.Commit)},
		{s.Escalation != "", "Escalation log", s.Escalation},
	} {
		if fact.holds {
			p.add("<span>%s <code>%s</code></span>", fact.label, prose(fact.code))
		}
	}
	p.add("</p>")
	attempts := latest(s.Attempts)
	p.omitted(len(s.Attempts)-len(attempts), "earlier attempts")
	for i, attempt := range attempts {
		if p.Len() > roomForDetail {
			p.omitted(len(attempts)-i, "later attempts")
			break
		}
		p.attempt(attempt, fmt.Sprint("s", p.anchors[s], "-", i), i == len(attempts)-1)
	}
	p.add("</div></details>\n")
}

func (p *page) attempt(a *ledger.Attempt, anchor string, last bool) {
	p.add(`<article id="%s"><h3>Attempt %d `, anchor, a.Number)
	p.badge(p.outcome(a))
	if a.Outcome != ledger.Passed {
		p.add(" <small>at %s</small>", a.Stage)
	}
	p.add(`<span class="aside">`)
	if a.From != "" {
		p.add("from %s · ", a.From)
	} else if a.Model != "" {
		p.add("%s · ", a.Model)
	}
	p.add("%s%s</span></h3>", duration(p.ended(a.Started, a.Ended).Sub(a.Started)), cost(a.Spend))
	if a.Error != "" {
		p.add(`<pre class="error">%s</pre>`, prose(strings.TrimSpace(a.Error)))
	}
	if a.Commit != "" {
		p.diff(a, last)
	}
	p.receipt(a.Receipt)
	if a.Log != "" {
		p.add(`<p class="note">Agent's log <code>%s</code></p>`, prose(a.Log))
	}
	p.add("</article>\n")
}

func (p *page) reviews() {
	all := p.Record.Reviews
	if len(all) == 0 {
		return
	}
	const maxIssues = 50
	p.add(`<section id="reviews"><h2>Review</h2><div class="card">`)
	for i, r := range slices.Backward(all) {
		if len(all)-i > maxAttempts || p.Len() > roomForDiffs/2 && i < len(all)-1 {
			p.omitted(i+1, "earlier reviews")
			break
		}
		p.add("<article><h3>Round %d ", i+1)
		p.badge(p.verdict(r))
		p.add(`<span class="aside"><code>%s</code> · %s%s</span></h3><p class="said">%s</p><ul>`,
			abbreviate(r.Commit), duration(p.ended(r.Started, r.Ended).Sub(r.Started)), cost(r.Spend), prose(r.Summary))
		for _, issue := range r.Issues[:min(len(r.Issues), maxIssues)] {
			place := issue.File
			if issue.Line > 0 {
				place += fmt.Sprint(":", issue.Line)
			}
			p.add(`<li><code>%s</code> %s</li>`, place, prose(clip(issue.Description, 2000)))
		}
		p.add("</ul>")
		p.omitted(len(r.Issues)-maxIssues, "more issues")
		p.receipt(r.Receipt)
		p.add("</article>\n")
	}
	p.add("</div></section>\n")
}

func (p *page) verdict(r ledger.Review) string {
	switch {
	case r.Decided && r.Passed:
		return "approved"
	case r.Decided:
		return "rejected"
	case r.Ended.IsZero() && p.ended(r.Started, r.Ended).After(r.Started):
		return "running"
	}
	return "no verdict"
}

// cost continues a line of facts; it is "" where no agent was called.
func cost(s ledger.Spend) string {
	switch {
	case s.Priced > 0:
		return " · " + s.String()
	case s.Unpriced > 0:
		return " · cost unknown"
	}
	return ""
}

func openIf(open bool) markup {
	if open {
		return " open"
	}
	return ""
}
