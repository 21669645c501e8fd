package share

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"

	"github.com/sluice/sluice/internal/atomicfile"
	"github.com/sluice/sluice/internal/trim"
	"github.com/sluice/sluice/receipts"
)

// draft is the next parcel, and what was left out of it.
type draft struct {
	open, sealed claims
	withheld     map[withholding]*tally
	left         int // passes that did not fit
}

// withholding is why the passes of a check do not go in the open.
type withholding struct{ check, kind string }

type tally struct {
	passes int
	names  map[string]bool
}

// maxClaimBytes leaves room for a seal's encoding in [maxParcelBytes].
const maxClaimBytes = maxParcelBytes * 2 / 3

// newDraft holds the remote's parcels against the store.
func (x *exchange) newDraft(ctx context.Context, s shelf, key receipts.Digest) (*draft, error) {
	tree, err := receipts.Scan(ctx, x.repo)
	if err != nil {
		return nil, err
	}
	d := &draft{withheld: map[withholding]*tally{}}
	var openSoFar, sealedSoFar sent
	for _, p := range s.parcels {
		isOwn := x.hasSent(p, key)
		sealed, _ := x.unseal(p)
		openSoFar.add(p.claims, isOwn)
		sealedSoFar.add(sealed, isOwn)
	}
	d.open.Revoked, d.sealed.Revoked = openSoFar.toRevoke(x.store), sealedSoFar.toRevoke(x.store)
	room := maxClaimBytes - (len(d.open.Revoked)+len(d.sealed.Revoked))*len(`"",`+key.String())

	privacy := x.newPrivacy(tree)
	own := x.store.OwnPasses()
	slices.SortFunc(own, func(a, b receipts.Outcome) int { return b.CompletedAt.Compare(a.CompletedAt) })
	for _, outcome := range own {
		p, into := passOf(outcome), &d.open
		if p.expired() || openSoFar.own[p.id()] {
			continue
		}
		if names := privacy.inHome(outcome); names != nil {
			d.withhold(p.Check, KindInHome, names)
			continue
		}
		secrets := privacy.secrets(outcome)
		if secrets != nil {
			if _, err := x.sealer(); errors.Is(err, errUnsteadyKey) {
				d.withhold(p.Check, KindHeldBack, secrets)
				continue
			} else if err != nil {
				return nil, err
			}
			if into = &d.sealed; sealedSoFar.own[p.id()] {
				continue
			}
		}
		data, err := json.Marshal(p)
		if err != nil {
			return nil, err
		}
		if len(data) >= room {
			d.left++
			continue
		}
		room -= len(data) + 1
		if into.Passes = append(into.Passes, p); secrets != nil {
			d.withhold(p.Check, KindSealed, secrets)
		}
	}
	return d, nil
}

func (d *draft) withhold(check, kind string, names []string) {
	why := withholding{check, kind}
	if d.withheld[why] == nil {
		d.withheld[why] = &tally{names: map[string]bool{}}
	}
	d.withheld[why].passes++
	for _, name := range names {
		d.withheld[why].names[name] = true
	}
}

// sent is what the remote has already, in the open or under this key's seal.
type sent struct {
	passes []pass                   // anyone's
	own    map[receipts.Digest]bool // the passes that this clone has sent
	ended  map[receipts.Digest]bool // and those that it has revoked
}

func (s *sent) add(c claims, isOwn bool) {
	if s.own == nil {
		s.own, s.ended = map[receipts.Digest]bool{}, map[receipts.Digest]bool{}
	}
	s.passes = append(s.passes, c.Passes...)
	if !isOwn {
		return
	}
	for _, p := range c.Passes {
		s.own[p.id()] = true
	}
	for _, id := range c.Revoked {
		s.ended[id] = true
	}
}

// toRevoke returns the passes at keys that have failed here. It tells the
// remote of no key that is not there already.
func (s *sent) toRevoke(store *receipts.Store) []receipts.Digest {
	var ids []receipts.Digest
	for _, p := range s.passes {
		if id := p.id(); !s.ended[id] && store.HasFailed(p.Key) {
			s.ended[id], ids = true, append(ids, id)
		}
	}
	return ids
}

// pack signs a draft, and stores it as a blob.
func (x *exchange) pack(ctx context.Context, d *draft, key receipts.Digest) (*parcel, error) {
	c := contents{SchemaVersion: parcelSchema, claims: d.open}
	if !d.sealed.empty() {
		s, err := x.sealer()
		if err != nil {
			return nil, err
		}
		if c.Sealed, err = s.seal(d.sealed); err != nil {
			return nil, err
		}
	}
	message, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	p := &parcel{}
	if p.text, err = x.sign(ctx, string(message), x.began); err != nil {
		return nil, err
	}
	if p.blob, err = x.git(ctx, nil, p.text, "hash-object", "-w", "--no-filters", "--stdin"); err != nil {
		return nil, err
	}
	_, _ = trim.Folder(x.repo.StoreDir(sentDir), trim.Limits{Count: 4 * maxParcels})
	return p, atomicfile.Write(x.repo.StoreDir(sentDir, p.blob), []byte(key.String()))
}

// sentDir has a file for each parcel that this clone has signed, which names
// the key. A parcel that someone has changed since is not among them.
const sentDir = "sent-v1"

func (x *exchange) hasSent(p *parcel, key receipts.Digest) bool {
	text, _ := os.ReadFile(x.repo.StoreDir(sentDir, p.blob))
	return string(text) == key.String()
}
