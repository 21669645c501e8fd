package share

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/receipts"
)

// PushResult is the report of [Push].
type PushResult struct {
	checklist.Report
	Remote   string `json:"remote"`
	Pushed   int    `json:"pushed"`   // passes that anyone can pull
	Sealed   int    `json:"sealed"`   // passes that only the same signing key can read
	HeldBack int    `json:"heldBack"` // passes that stayed here
	Revoked  int    `json:"revoked"`  // passes on the remote that have failed here
}

// The kinds of a push's row.
const (
	KindSealed   = "sealed"    // something private could be guessed from the passes
	KindHeldBack = "held-back" // the same, with a key that cannot seal
	KindInHome   = "in-home"   // they depend on a file in the user's home
)

// Push signs the full-tier passes of this machine that the remote lacks, and
// adds them to its ref. Any number of machines may push at once.
func Push(ctx context.Context, o Options) (*PushResult, error) {
	x, err := begin(ctx, o)
	if err != nil {
		return nil, err
	}
	defer x.end()
	if !x.settings.canSign() {
		return nil, errNoKey()
	}
	s, err := x.fetch(ctx)
	if err != nil {
		return nil, err
	}
	key := x.keyStamp()
	d, err := x.newDraft(ctx, s, key)
	if err != nil {
		return nil, err
	}
	if !d.open.empty() || !d.sealed.empty() {
		p, err := x.pack(ctx, d, key)
		if err != nil {
			return nil, err
		}
		if err := x.deliver(ctx, s, p); err != nil {
			return nil, err
		}
	}
	return x.pushResult(ctx, d), nil
}

// keyStamp changes with the signing key, so that a new key signs all afresh.
func (x *exchange) keyStamp() receipts.Digest {
	key := x.settings.signingKey()
	home, _ := os.UserHomeDir()
	if rest, ok := strings.CutPrefix(key, "~/"); ok {
		key = filepath.Join(home, rest)
	}
	if info, err := os.Stat(key); err == nil {
		return receipts.Sum(key, info.ModTime().UTC().String())
	}
	return receipts.Sum(key)
}

// deliver tries again for as long as it loses to other pushes. Each loss is
// another's success, so a whole matrix gets through.
func (x *exchange) deliver(ctx context.Context, s shelf, p *parcel) error {
	const maxRefusals = 3 // with the ref unmoved; another push may just have held its lock
	for try, refusals := 1, 0; ; try++ {
		commit, err := x.commit(ctx, s, p)
		if err != nil {
			return err
		}
		refused := x.replace(ctx, s, commit)
		if proc.ExitCode(refused) <= 0 {
			return refused
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(rand.N(time.Duration(min(try, 20)) * 100 * time.Millisecond)):
		}
		before := s.tip
		if s, err = x.fetch(ctx); err != nil {
			return err
		}
		if refusals++; s.tip != before {
			refusals = 0
		}
		if refusals == maxRefusals || try == 2*maxParcels {
			return fault.Broke("%s did not take the push: %w", x.remote, refused).
				WithFix("See that you may push %s there. The passes are still here, for the next push.", Ref)
		}
	}
}

func (x *exchange) pushResult(ctx context.Context, d *draft) *PushResult {
	r := &PushResult{
		Remote: x.remote, Pushed: len(d.open.Passes), Sealed: len(d.sealed.Passes),
		HeldBack: d.left, Revoked: len(d.open.Revoked) + len(d.sealed.Revoked),
	}
	rows := []checklist.Row{{ID: "push", Label: Ref + " on " + x.remote, State: checklist.Passed}}
	for _, why := range slices.SortedFunc(maps.Keys(d.withheld), func(a, b withholding) int {
		return cmp.Or(strings.Compare(a.check, b.check), strings.Compare(a.kind, b.kind))
	}) {
		if rows = append(rows, why.row(d.withheld[why])); why.kind != KindSealed {
			r.HeldBack += d.withheld[why].passes
		}
	}
	r.Report = checklist.NewReport(rows...)
	r.Summary = fmt.Sprintf("pushed %s to %s", passes(r.Pushed), x.remote)
	r.Summary += tell(r.Sealed, "sealed for this key alone") + tell(r.HeldBack, "held back") + tell(r.Revoked, "revoked")
	if d.left > 0 {
		r.Next = append(r.Next, fmt.Sprintf("%s did not fit in one push; `%s` sends more.", passes(d.left), checklist.Command(ctx, "receipts:push")))
	}
	r.DurationMS = time.Since(x.began).Milliseconds()
	return r
}

// tell adds a number to a summary, unless it is zero.
func tell(n int, what string) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("; %d %s", n, what)
}

func (why withholding) row(t *tally) checklist.Row {
	names := slices.Sorted(maps.Keys(t.names))
	row := checklist.Row{ID: why.check + "/" + why.kind, State: checklist.Warned, Kind: why.kind}
	switch why.kind {
	case KindInHome:
		row.Label = passes(t.passes) + " held back"
		row.Detail = "the check read files in your home: " + listSome(names)
		row.Fix.ByHand = "Have it read from the repository or a temporary folder; a Go test can set HOME with t.Setenv."
		return row
	case KindHeldBack:
		row.Label = passes(t.passes) + " held back, since " + errUnsteadyKey.Error()
	default:
		row.Label = passes(t.passes) + " sealed, so only machines with this signing key can use them"
	}
	row.Detail = "in the open, they would let a reader test guesses at: " + listSome(names)
	var ways []string
	isVariable := func(name string) bool { return strings.HasPrefix(name, "$") }
	if slices.ContainsFunc(names, isVariable) {
		ways = append(ways, "narrow the check's env in pipeline.toml (env = [] leaves none), or run `git config --add sluice.publicEnv NAME` for a variable that is no secret")
	}
	if slices.ContainsFunc(names, func(name string) bool { return !isVariable(name) }) {
		ways = append(ways, "commit or remove each file, or run `git config --add sluice.publicFile PATTERN` for one that is no secret")
	}
	row.Fix.ByHand = "To share with everyone, " + strings.Join(ways, "; and ") + "."
	return row
}
