package sprint

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/term"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/ledger"
)

func table(stories []Story) []string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "STORY\tSTATUS\tATTEMPT\tTIME\tCOST\tTITLE")
	for _, s := range stories {
		attempt, took := "-", "-"
		if s.Attempts > 0 {
			attempt, took = fmt.Sprint(s.Attempts), clock(time.Duration(s.DurationMS)*time.Millisecond)
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\n", s.ID, cmp.Or(string(s.Stage), string(s.Status)), attempt, took, s.spend, clip(s.Title, 60))
	}
	_ = w.Flush() // a Builder takes every write
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
}

func clock(d time.Duration) string {
	return fmt.Sprintf("%d:%02d", int(d.Minutes()), int(d.Seconds())%60)
}

// window returns the size of the terminal behind file, or ample room off one.
func window(file *os.File) (width, height int) {
	width, height, err := term.GetSize(int(file.Fd()))
	if err != nil || width == 0 || height == 0 {
		return math.MaxInt, math.MaxInt
	}
	return width, height
}

// clip ends with an ellipsis where text would take more than width columns.
func clip(text string, width int) string {
	cut := 0
	for at, r := range text {
		if width > 0 {
			cut = at
		}
		if width--; r >= firstWideRune {
			width--
		}
		if width < 0 {
			return text[:cut] + "…"
		}
	}
	return text
}

// firstWideRune starts the scripts and symbols that mostly take two columns.
const firstWideRune = 0x2E80

// liveRows is how many stories the live table shows, unless more are running.
const liveRows = 12

// showLive keeps the table at the foot of a terminal until stop is called.
func (r *run) showLive(ctx context.Context) (stop func()) {
	return checklist.Live(ctx, func() (lines []string) {
		// A table that fills the window hides the progress, and leaves its frames in the scrollback.
		_, height := window(os.Stderr)
		r.book.View(func(record *ledger.Record) { lines = liveTable(record, min(liveRows, height/3)) })
		return lines
	})
}

func liveTable(record *ledger.Record, rows int) []string {
	var all Result
	for _, s := range record.Stories {
		if !s.Dropped && (!s.Fix || s.Status == ledger.Running) {
			all.Stories = append(all.Stories, storyOf(record, s))
		}
	}
	// A short window loses the last rows, so what matters most comes first.
	order := []ledger.Status{ledger.Running, ledger.Escalated, ledger.Pending, ledger.Blocked, ledger.Done}
	shown := slices.SortedStableFunc(slices.Values(all.Stories), func(a, b Story) int {
		return slices.Index(order, a.Status) - slices.Index(order, b.Status)
	})
	shown = shown[:min(len(shown), max(rows, len(all.inStatus(ledger.Running))))]
	head := []string{fmt.Sprintf("Sprint %d", record.Number), all.tally(), clock(time.Since(record.Run.Started))}
	if cost := record.Total().String(); record.BudgetUSD > 0 {
		head = append(head, fmt.Sprintf("cost %s of $%.2f", cost, record.BudgetUSD))
	} else if cost != "-" {
		head = append(head, "cost "+cost)
	}
	if record.Run.Stage != "" {
		head = append(head, string(record.Run.Stage))
	}
	return append([]string{"", strings.Join(head, " · ")}, table(shown)...)
}
