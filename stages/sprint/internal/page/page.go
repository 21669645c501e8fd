// Package page renders the record of a sprint as one HTML page that needs no
// other file, runs no script, and stays under [MaxBytes] however large the
// sprint. Whatever a plan, an agent or a check wrote is shown as text.
package page

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/version"
	"github.com/sluice/sluice/receipts"
)

// MaxBytes bounds a page.
const MaxBytes = 10 << 20

// What is left out first, as a page grows.
const (
	maxStories    = 500
	maxAttempts   = 20 // of a story, and reviews of a sprint: the latest
	roomForDiffs  = MaxBytes / 2
	roomForDetail = MaxBytes - 2<<20 // the rest is for the part under way
)

//go:embed page.css
var style string

// Sprint is what a page shows.
type Sprint struct {
	Record  *ledger.Record
	Summary string
	Now     time.Time // its zone is that of all times shown
	// Diff returns the patch between two commits, cut at limit bytes.
	Diff func(from, to string, limit int) (patch string, whole bool, err error)
	// Receipt returns the receipt at a path, or nil where it is gone.
	Receipt func(path string) *receipts.Receipt
}

type page struct {
	Sprint
	document
	// anchors numbers the stories that are shown. An id never becomes an anchor.
	anchors map[*ledger.Story]int
	stories []*ledger.Story // those that are shown, in the plan's order
}

// Render returns the page.
func Render(s Sprint) []byte {
	p := &page{Sprint: s, anchors: map[*ledger.Story]int{}}
	urgent := slices.Clone(s.Record.Stories)
	slices.SortStableFunc(urgent, func(a, b *ledger.Story) int { return urgency(b) - urgency(a) })
	urgent = urgent[:min(len(urgent), maxStories)]
	for i, story := range urgent {
		p.anchors[story] = i + 1
	}
	p.stories = slices.DeleteFunc(slices.Clone(s.Record.Stories), func(story *ledger.Story) bool { return p.anchors[story] == 0 })

	p.head()
	p.timeline()
	p.graph()
	p.reviews()
	p.details(urgent)
	p.add("</main><footer>Written by Sluice %s on %s.</footer></body></html>\n", version.Number, p.date(s.Now))
	return p.Bytes()
}

// urgency puts first the stories that a reader came for.
func urgency(s *ledger.Story) int {
	switch {
	case s.Status == ledger.Escalated:
		return 3
	case s.Status == ledger.Running:
		return 2
	case len(s.Attempts) > 0:
		return 1
	}
	return 0
}

func (p *page) head() {
	r := p.Record
	title := fmt.Sprint("Sprint ", r.Number)
	if r.Theme != "" {
		title += ": " + r.Theme
	}
	p.add(`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title><style>%s</style></head><body><header><h1>%s</h1><p class="lead">%s</p>`, title, markup(style), title, p.Summary)
	p.add(`<p class="facts"><span>Plan <code>%s</code></span><span><code>%s</code> into <code>%s</code></span>`, r.Path, r.Branch, r.Base)
	if r.Merge != "" {
		p.add(`<span>Merge <code>%s</code></span>`, abbreviate(r.Merge))
	}
	if !r.Run.Started.IsZero() {
		p.add(`<span>Last run %s, %s</span>`, p.date(r.Run.Started), r.Run.State)
	}
	p.add("</p>")
	p.figures()
	p.add("</header><main>\n")
}

func (p *page) figures() {
	var planned, done, attempts, failed int
	for _, story := range p.Record.Stories {
		if !story.Fix && !story.Dropped {
			planned++
			if story.Status == ledger.Done {
				done++
			}
		}
		for _, attempt := range story.Attempts {
			attempts++
			if attempt.Outcome == ledger.Failed {
				failed++
			}
		}
	}
	total, budget := p.Record.Total(), ""
	if p.Record.BudgetUSD > 0 {
		budget = fmt.Sprintf("of $%.2f", p.Record.BudgetUSD)
	}
	const figure = "<div><dt>%s</dt><dd>%v <small>%s</small></dd></div>"
	p.add(`<dl class="figures">`)
	p.add(figure, "Stories done", done, fmt.Sprint("of ", planned))
	p.add(figure, "Attempts", attempts, fmt.Sprint(failed, " failed"))
	p.add(figure, "Cost", total.String(), budget)
	if total.InputTokens+total.OutputTokens == 0 {
		p.add(figure, "Tokens", "-", "")
	} else {
		p.add(figure, "Tokens", compact(total.InputTokens), "in, "+compact(total.OutputTokens)+" out")
	}
	p.add("</dl>")
}

func (p *page) date(t time.Time) string {
	return t.In(p.Now.Location()).Format("2 Jan 2006 15:04:05 MST")
}

// ended gives an end to what has none: it goes on, or its run was killed.
func (p *page) ended(started, ended time.Time) time.Time {
	if ended.IsZero() && p.Record.Run.State == ledger.Live && !started.Before(p.Record.Run.Started) {
		ended = p.Now
	}
	if ended.Before(started) {
		return started
	}
	return ended
}

// outcome names how an attempt ended, also where it has not.
func (p *page) outcome(a *ledger.Attempt) string {
	if a.Outcome == "" && p.ended(a.Started, time.Time{}).After(a.Started) {
		return "running"
	}
	return string(cmp.Or(a.Outcome, ledger.Stopped))
}

func latest[T any](items []T) []T { return items[max(len(items)-maxAttempts, 0):] }

func abbreviate(hash string) string { return hash[:min(len(hash), 12)] }

func compact(n int64) string {
	switch {
	case n >= 999_950:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1000:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return fmt.Sprint(n)
}

func duration(d time.Duration) string {
	switch {
	case d >= time.Hour:
		d = d.Round(time.Minute)
	case d >= 10*time.Second:
		d = d.Round(time.Second)
	case d >= time.Second:
		d = d.Round(100 * time.Millisecond)
	default:
		d = d.Round(time.Millisecond)
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}
