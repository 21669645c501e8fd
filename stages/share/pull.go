package share

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/phrase"
	"github.com/sluice/sluice/receipts"
	"github.com/sluice/sluice/stages/check"
)

// PullResult is the report of [Pull].
type PullResult struct {
	checklist.Report
	Remote    string   `json:"remote"`
	Pulled    int      `json:"pulled"`    // passes that are new here
	Withdrawn int      `json:"withdrawn"` // pulled before, and no longer vouched for
	Refused   []string `json:"refused"`   // the names of entries on the ref
	// Pending lists the checks that the full tier would still run on this work
	// tree. It is null where the tree has no pipeline that can be read.
	Pending []string `json:"pending"`
}

// The kinds of a pull's row.
const (
	KindUntrusted  = "untrusted"   // signed by a key that is not among the allowed signers
	KindRefused    = "refused"     // unsigned, changed or malformed
	KindFailedHere = "failed-here" // a pass at a key that has failed on this machine
)

// What is pulled takes at most half of the store, and of a key's outcomes.
const (
	maxPulledKeys     = receipts.MaxKeys / 2
	maxPulledVariants = 4
)

// Pull makes the store's pulled passes those on the remote that a trusted key
// has signed and none has revoked. Where they complete the full tier for this
// work tree, it stores the receipt. It runs no check.
func Pull(ctx context.Context, o Options) (*PullResult, error) {
	x, err := begin(ctx, o)
	if err != nil {
		return nil, err
	}
	defer x.end()
	if err := x.settings.requireTrust(ctx); err != nil {
		return nil, err
	}
	s, err := x.fetch(ctx)
	if err != nil {
		return nil, err
	}
	signers, err := x.verify(ctx, s.parcels)
	if err != nil {
		return nil, err
	}
	h := x.gather(s.parcels, signers)
	if err := ctx.Err(); err != nil { // a seal may have stayed shut for that reason alone
		return nil, err
	}
	r := &PullResult{Remote: x.remote, Refused: []string{}}
	if r.Pulled, r.Withdrawn, err = x.store.Mirror(x.remote, h.outcomes); err != nil {
		return nil, err
	}
	for _, p := range s.parcels {
		if p.flaw != nil {
			r.Refused = append(r.Refused, p.name)
		}
	}
	r.Report = checklist.NewReport(slices.Concat(h.rows(x.remote), refusals(s.parcels))...)
	r.Summary = fmt.Sprintf("pulled %s from %s", passes(r.Pulled), x.remote) + tell(r.Withdrawn, "withdrawn")
	if len(r.Refused) > 0 {
		r.Summary += "; refused " + phrase.Count(len(r.Refused), "entry")
	}
	r.assess(ctx, o.Dir)
	r.DurationMS = time.Since(x.began).Milliseconds()
	return r, ctx.Err()
}

// harvest is what the trusted parcels come to.
type harvest struct {
	outcomes   []receipts.Outcome
	signers    map[string]bool
	sealedBy   map[string]bool // the signers whose seals stayed shut
	failedHere map[string]bool // the ids of checks
}

func (x *exchange) gather(parcels []*parcel, signers map[*parcel]string) harvest {
	h := harvest{signers: map[string]bool{}, sealedBy: map[string]bool{}, failedHere: map[string]bool{}}
	var offered []receipts.Outcome
	unwanted := map[receipts.Digest]bool{}
	for _, own := range x.store.OwnPasses() {
		unwanted[passOf(own).id()] = true
	}
	for _, p := range slices.Backward(parcels) {
		signer, trusted := signers[p]
		if !trusted {
			continue
		}
		sealed, opened := x.unseal(p)
		if h.signers[signer] = true; !opened {
			h.sealedBy[signer] = true
		}
		for _, id := range slices.Concat(p.Revoked, sealed.Revoked) {
			unwanted[id] = true
		}
		for _, pass := range slices.Concat(p.Passes, sealed.Passes) {
			offered = append(offered, pass.outcome(x.remote, signer))
		}
	}

	variants := map[receipts.Digest][]string{}
	for _, outcome := range offered {
		p, known, variant := passOf(outcome), variants[outcome.Key], fmt.Sprint(outcome.Observed)
		switch {
		case p.expired(), unwanted[p.id()], slices.Contains(known, variant):
		case len(known) == maxPulledVariants, known == nil && len(variants) == maxPulledKeys:
		case x.store.HasFailed(p.Key):
			h.failedHere[p.Check] = true
		default:
			variants[p.Key], h.outcomes = append(known, variant), append(h.outcomes, outcome)
		}
	}
	return h
}

func (h harvest) rows(remote string) []checklist.Row {
	sorted := func(set map[string]bool) string { return listSome(slices.Sorted(maps.Keys(set))) }
	rows := []checklist.Row{{ID: "pull", Label: Ref + " on " + remote, State: checklist.Passed}}
	if len(h.signers) > 0 {
		rows[0].Detail = "signed by " + sorted(h.signers)
	}
	if len(h.sealedBy) > 0 {
		rows = append(rows, checklist.Row{
			ID: KindSealed, Label: "sealed passes",
			State: checklist.Skipped, Kind: KindSealed,
			Detail: "only the signing key of " + sorted(h.sealedBy) + " opens them; the report of that push says how to share them with everyone",
		})
	}
	if len(h.failedHere) > 0 {
		rows = append(rows, checklist.Row{
			ID: KindFailedHere, Label: "passes that have failed here",
			State: checklist.Warned, Kind: KindFailedHere, Detail: "the failure stands for " + sorted(h.failedHere),
			Fix: checklist.Fix{ByHand: "Find why it fails on this machine. A pass here ends the failure."},
		})
	}
	return rows
}

// refusals has a row for each reason, which names the entries.
func refusals(parcels []*parcel) []checklist.Row {
	var flaws []error
	names := map[string][]string{}
	for _, p := range parcels {
		if p.flaw == nil {
			continue
		}
		if names[p.flaw.Error()] == nil {
			flaws = append(flaws, p.flaw)
		}
		names[p.flaw.Error()] = append(names[p.flaw.Error()], fmt.Sprintf("%.80q", p.name))
	}
	var rows []checklist.Row
	for i, flaw := range flaws {
		result := checklist.Result{State: checklist.Warned, Kind: KindRefused, Detail: flaw.Error()}
		result.Fix.ByHand = "Nothing of it was taken. A push from the machine that ran the checks sends them again."
		if _, ok := errors.AsType[untrustedError](flaw); ok {
			result.Kind, result.Fix.ByHand = KindUntrusted, "If you trust that key, add it to the file that gpg.ssh.allowedSignersFile names."
		}
		rows = append(rows, checklist.Row{ID: fmt.Sprintf("refused-%d", i+1), Label: listSome(names[flaw.Error()]), Result: result})
	}
	return rows
}

// assess says what the pull has done for this work tree. The passes are in the
// store whatever the tree holds, so a broken pipeline is no failure of the pull.
func (r *PullResult) assess(ctx context.Context, dir string) {
	var err error
	if r.Pending, err = check.Pending(ctx, check.Options{Dir: dir}); err != nil {
		return
	}
	if len(r.Pending) > 0 {
		r.Next = append(r.Next, fmt.Sprintf("`%s` has yet to run %s.", checklist.Command(ctx, "check:full"), strings.Join(r.Pending, ", ")))
	} else if full, err := check.Full(checklist.Quiet(ctx), check.Options{Dir: dir}); err == nil && full.Verdict.OK() {
		r.Summary += "; the full tier has passed on this content"
	}
}
