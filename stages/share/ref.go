package share

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/receipts"
)

// Ref is where a remote keeps the parcels: one file each, oldest first.
const Ref = "refs/sluice/receipts"

// The bounds of the ref. The oldest parcels go first, so a revocation outlasts
// the pass that it revokes.
const (
	maxParcels     = 256
	maxParcelBytes = 4 << 20
	maxRefBytes    = 32 << 20
	maxAge         = receipts.MaxIdle
	// maxHistory commits let git send only what is new. Then it starts afresh.
	maxHistory = 16
)

// shelf is the remote's ref at one moment.
type shelf struct {
	tip     string // "" where there is no such ref
	commit  string // tip, unless that is no commit
	parcels []*parcel
}

// fetched is the local copy of the remote's ref.
func (x *exchange) fetched() string {
	return "refs/sluice/fetched/" + receipts.Sum(x.remote).String()[:12]
}

func (x *exchange) fetch(ctx context.Context) (shelf, error) {
	unreachable := func(err error) error {
		return fault.Broke("reading the remote %s: %w", x.remote, err).WithFix("See that `git fetch` works here with no prompt.")
	}
	listed, err := x.git(ctx, nil, "", "ls-remote", "--", x.remote, Ref)
	if err != nil {
		return shelf{}, unreachable(err)
	}
	if !strings.Contains(listed+"\n", "\t"+Ref+"\n") {
		return shelf{}, nil
	}
	var s shelf
	if s.commit, err = x.repo.Resolve(ctx, x.fetched()); err != nil {
		return shelf{}, err
	}
	if s.tip = s.commit; !strings.Contains("\n"+listed+"\n", "\n"+s.tip+"\t"+Ref+"\n") {
		if _, err := x.git(ctx, nil, "", "fetch", "--quiet", "--no-tags", "--no-prune", "--no-filter", "--no-recurse-submodules",
			"--no-write-fetch-head", "--no-auto-gc", "--refmap=", "--", x.remote, "+"+Ref+":"+x.fetched()); err != nil {
			return shelf{}, unreachable(err)
		}
		if s.tip, err = x.repo.Run(ctx, "rev-parse", x.fetched()); err != nil {
			return shelf{}, err
		}
		if s.commit, err = x.repo.Resolve(ctx, s.tip); err != nil || s.commit == "" {
			return s, err
		}
	}
	s.parcels, err = x.read(ctx, s.commit)
	return s, err
}

// read returns a commit's entries, oldest first. No name in it is ever used as a path.
func (x *exchange) read(ctx context.Context, commit string) ([]*parcel, error) {
	entries, err := x.repo.Paths(ctx, "ls-tree", "-z", "--long", commit)
	if err != nil {
		return nil, err
	}
	var parcels, wanted []*parcel
	var sizes []int
	var blobs strings.Builder
	total := 0
	for _, entry := range slices.Backward(entries[max(0, len(entries)-2*maxParcels):]) {
		about, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(about) // mode, type, object, size
		p := &parcel{name: name, blob: fields[2]}
		parcels = append(parcels, p)
		switch size, err := strconv.Atoi(fields[3]); {
		case err != nil || fields[0] != "100644":
			p.flaw = errors.New("it is not a plain file")
		case size > maxParcelBytes:
			p.flaw = fmt.Errorf("it is larger than %d MiB", maxParcelBytes>>20)
		case total+size > maxRefBytes:
			p.flaw = fmt.Errorf("it lies beyond the newest %d MiB", maxRefBytes>>20)
		default:
			wanted, sizes, total = append(wanted, p), append(sizes, size), total+size
			blobs.WriteString(p.blob + "\n")
		}
	}
	slices.Reverse(parcels)

	out, err := x.git(ctx, nil, blobs.String(), "cat-file", "--batch=")
	if err != nil {
		return nil, err
	}
	for i, p := range wanted { // git puts a newline on either side of each
		if len(out) <= sizes[i] {
			return nil, fmt.Errorf("git cat-file cut %s short", p.blob)
		}
		p.text, out = out[1:1+sizes[i]], out[min(2+sizes[i], len(out)):]
		p.flaw = p.parse()
	}
	return parcels, nil
}

// kept returns the parcels that stay on the ref when one more is added. Those
// of a format or a key that is unknown here stay too.
func (s shelf) kept(added *parcel) []*parcel {
	kept, total := []*parcel{added}, len(added.text)
	for _, p := range slices.Backward(s.parcels) {
		if time.Since(p.signedAt) > maxAge || p.blob == added.blob {
			continue
		}
		if total += len(p.text); total > maxRefBytes || len(kept) == maxParcels {
			break
		}
		kept = append(kept, p)
	}
	slices.Reverse(kept)
	return kept
}

// commit returns a commit of s with one more parcel. It is not signed: it
// vouches for nothing.
func (x *exchange) commit(ctx context.Context, s shelf, added *parcel) (string, error) {
	var listing strings.Builder
	for i, p := range s.kept(added) {
		fmt.Fprintf(&listing, "100644 blob %s\t%03d-%.12s\n", p.blob, i, p.blob)
	}
	tree, err := x.git(ctx, nil, listing.String(), "mktree")
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", "--no-gpg-sign", tree}
	if s.commit != "" {
		history, err := x.git(ctx, nil, "", "rev-list", "--max-count="+strconv.Itoa(maxHistory), s.commit, "--")
		if err != nil {
			return "", err
		}
		if len(strings.Fields(history)) < maxHistory {
			args = append(args, "-p", s.commit)
		}
	}
	return x.git(ctx, identity(time.Now()), "Share receipts\n", args...)
}

// replace moves the remote's ref to commit, if it is still as in s. The commit
// holds no code, so the pre-push hook has nothing to check.
func (x *exchange) replace(ctx context.Context, s shelf, commit string) error {
	_, err := x.git(ctx, nil, "", "push", "--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no",
		"--force-with-lease="+Ref+":"+s.tip, "--", x.remote, commit+":"+Ref)
	if err == nil {
		_, _ = x.git(ctx, nil, "", "update-ref", x.fetched(), commit) // it only saves a fetch
	}
	return err
}
