package page

import (
	"fmt"
	"slices"
	"sort"
	"time"
)

// A bar is an attempt or a review.
type bar struct {
	from, to     time.Time
	label, state string
	anchor       string
}

// A lane is a row of the timeline.
type lane struct {
	id, title, anchor string
	bars              []bar
}

func (p *page) lanes() (lanes []lane, all []bar) {
	for _, story := range p.stories {
		l := lane{id: story.ID, title: story.Title, anchor: fmt.Sprint("s", p.anchors[story])}
		for i, a := range latest(story.Attempts) {
			if len(all)+len(l.bars) < maxBars {
				l.bars = append(l.bars, bar{a.Started, p.ended(a.Started, a.Ended), fmt.Sprint("Attempt ", a.Number), p.outcome(a), fmt.Sprint(l.anchor, "-", i)})
			}
		}
		if len(l.bars) > 0 {
			lanes, all = append(lanes, l), append(all, l.bars...)
		}
	}
	slices.SortStableFunc(lanes, func(a, b lane) int { return a.bars[0].from.Compare(b.bars[0].from) })
	reviews := lane{id: "Review", anchor: "reviews"}
	for _, r := range latest(p.Record.Reviews) {
		reviews.bars = append(reviews.bars, bar{r.Started, p.ended(r.Started, r.Ended), "Review", p.verdict(r), "reviews"})
	}
	if len(reviews.bars) > 0 {
		lanes, all = append(lanes, reviews), append(all, reviews.bars...)
	}
	return lanes, all
}

const maxBars = 4 * maxStories

func (p *page) timeline() {
	p.add("<section><h2>Timeline</h2>")
	lanes, all := p.lanes()
	if len(all) == 0 {
		p.add(`<p class="note">No attempt has been made yet.</p></section>`)
		return
	}
	axis := newAxis(all)
	p.add(`<div class="card timeline"><div class="axis">`)
	step := tickStep(axis.length)
	for at := time.Duration(0); at < axis.length-step/3; at += step {
		p.add(`<span style="left:%.2f%%">%s</span>`, axis.percent(at), duration(at))
	}
	for _, pause := range axis.pauses {
		p.add(`<i style="left:%.2f%%" title="A pause of %s"></i>`, axis.percent(axis.offset(pause.to)), duration(pause.to.Sub(pause.from)))
	}
	p.add("</div>")
	for _, l := range lanes {
		p.add(`<div class="lane"><a href="#%s"><b>%s</b> %s</a><div>`, l.anchor, l.id, l.title)
		for _, b := range l.bars {
			took := b.to.Sub(b.from)
			p.add(`<a href="#%s" data-state="%s" style="left:%.2f%%;width:%.2f%%" title="%s: %s, %s from %s"><span>%s</span></a>`,
				b.anchor, b.state, axis.percent(axis.offset(b.from)), axis.percent(took), b.label, b.state, duration(took), p.date(b.from), b.state)
		}
		p.add("</div></div>\n")
	}
	p.add(`</div><p class="note">%s from %s.`, duration(axis.length), p.date(axis.start))
	if len(axis.pauses) > 0 {
		p.add(" A dashed line stands for a pause that is left out.")
	}
	p.add("</p></section>\n")
}

// An axis is the time that the bars span, less long pauses: a sprint that was
// resumed the next day would otherwise be two slivers.
type axis struct {
	start  time.Time
	length time.Duration
	pauses []pause
}

type pause struct {
	from, to time.Time
	sum      time.Duration // of this pause and those before it
}

func newAxis(bars []bar) axis {
	const longPause = time.Minute
	bars = slices.SortedFunc(slices.Values(bars), func(a, b bar) int { return a.from.Compare(b.from) })
	a := axis{start: bars[0].from}
	end, paused := a.start, time.Duration(0)
	for _, b := range bars {
		if gap := b.from.Sub(end); gap > longPause {
			paused += gap
			a.pauses = append(a.pauses, pause{end, b.from, paused})
		}
		if b.to.After(end) {
			end = b.to
		}
	}
	a.length = max(a.offset(end), time.Millisecond)
	return a
}

func (a axis) offset(t time.Time) time.Duration {
	offset := t.Sub(a.start)
	if n := sort.Search(len(a.pauses), func(i int) bool { return a.pauses[i].to.After(t) }); n > 0 {
		offset -= a.pauses[n-1].sum
	}
	return offset
}

func (a axis) percent(d time.Duration) float64 { return 100 * d.Seconds() / a.length.Seconds() }

// tickStep returns a round step that cuts length into a few parts.
func tickStep(length time.Duration) time.Duration {
	const parts = 7
	for _, unit := range []time.Duration{10 * time.Millisecond, 100 * time.Millisecond, time.Second, time.Minute, time.Hour} {
		for _, n := range []int64{1, 2, 5, 10, 30} {
			if step := unit * time.Duration(n); length/parts <= step && (unit >= time.Second || n < 10) {
				return step
			}
		}
	}
	return length / parts
}
