package receipts

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"slices"

	"github.com/sluice/sluice/internal/atomicfile"
)

// Reason says why a receipt may be reused, or not.
type Reason string

// The reasons, of which the first that holds is given.
const (
	ReasonOK        Reason = "ok"         // a full pass at this digest
	ReasonMissing   Reason = "missing"    // no readable receipt
	ReasonFailed    Reason = "failed"     // the last full run failed
	ReasonLightOnly Reason = "light-only" // a light pass at this digest
	ReasonStale     Reason = "stale"
)

// Subject is what a run is about: a tree, and what its checks see of it and beyond.
type Subject struct {
	Tree   *Tree
	Digest Digest          // sums up the checks' keys
	Inputs []Input         // the parts of those keys that are not files of Tree
	Counts func(File) bool // whether any check sees a file
}

// Decision is the answer of the reuse rule.
type Decision struct {
	Reason  Reason
	Receipt string   // the path of the receipt that the reason is about, or ""
	Changed []string // the files, variables and tools that differ from then
}

// Decide applies the reuse rule. It stores nothing.
func (s *Store) Decide(subject Subject) Decision {
	if r := s.Receipt(Full, subject.Digest); r != nil && r.Status == Pass &&
		!slices.ContainsFunc(r.Checks, func(c CheckRecord) bool { return s.Passed(c.Key, subject.Tree) == nil }) {
		return Decision{Reason: ReasonOK, Receipt: s.ReceiptPath(Full, subject.Digest)}
	}
	full, light := s.lastRun(Full), s.lastRun(Light)
	lightNow := s.Receipt(Light, subject.Digest)
	switch {
	case full == nil && light == nil && lightNow == nil:
		return Decision{Reason: ReasonMissing}
	case full != nil && full.Status == Fail:
		return full.decision(ReasonFailed, subject)
	case lightNow != nil && lightNow.Status == Pass:
		return Decision{ReasonLightOnly, s.ReceiptPath(Light, subject.Digest), full.decision("", subject).Changed}
	case full != nil:
		return full.decision(ReasonStale, subject)
	default:
		return light.decision(ReasonStale, subject)
	}
}

// A work tree's last run of a tier is three files, since only the smallest is
// needed while nothing changes: the digests of the receipt and of what the run
// observed, a manifest, and an index.
const (
	lastDigest   = ".digest"
	lastManifest = ".json"
	lastFiles    = ".files"

	manifestSchema = "check-manifest/v1"
)

type manifest struct {
	SchemaVersion string   `json:"schemaVersion"`
	Inputs        []Input  `json:"inputs"`
	Answers       []answer `json:"answers"`
}

// answer is an observation, with what its probe read.
type answer struct {
	Observation
	Inputs []Input `json:"inputs"`
}

func lastName(tier Tier) string { return "last-" + string(tier) }

// IsLast reports whether this work tree's last run of the tier had the same
// subject, and saw the same beyond it.
func (s *Store) IsLast(tier Tier, subject Subject, observed []Observation) bool {
	text, _ := os.ReadFile(s.repo.LocalDir(lastName(tier)) + lastDigest)
	return string(text) == subject.digests(observed)
}

func (s Subject) digests(observed []Observation) string {
	answers := newSummer()
	for _, o := range observed {
		reading, _ := s.Tree.Read(o.Probe)
		answers.add(o.id(), reading.Digest())
	}
	return s.Digest.String() + " " + answers.digest().String()
}

// SetLast makes subject this work tree's last run of the tier, from which a
// later [Store.Decide] tells what changed.
func (s *Store) SetLast(tier Tier, subject Subject, observed []Observation) error {
	m := manifest{SchemaVersion: manifestSchema, Inputs: subject.Inputs}
	for _, o := range observed {
		reading, _ := subject.Tree.Read(o.Probe) // one that cannot be read shows as changed
		m.Answers = append(m.Answers, answer{o, reading.Inputs})
	}
	base := s.repo.LocalDir(lastName(tier))
	return errors.Join(
		writeJSON(base+lastManifest, m),
		atomicfile.Write(base+lastFiles, encodeIndex(listing{files: subject.Tree.files}, nil)),
		atomicfile.Write(base+lastDigest, []byte(subject.digests(observed))),
	)
}

type lastRun struct {
	*Receipt
	path, base string
}

// lastRun falls back on that of the main work tree, for one that has had none.
func (s *Store) lastRun(tier Tier) *lastRun {
	for _, base := range []string{s.repo.LocalDir(lastName(tier)), s.repo.MainLocalDir(lastName(tier))} {
		var digest Digest
		text, _ := os.ReadFile(base + lastDigest)
		if first, _, _ := bytes.Cut(text, []byte(" ")); digest.UnmarshalText(first) == nil {
			if r := s.Receipt(tier, digest); r != nil {
				return &lastRun{r, s.ReceiptPath(tier, digest), base}
			}
		}
	}
	return nil
}

func (last *lastRun) decision(reason Reason, now Subject) Decision {
	if last == nil {
		return Decision{Reason: reason}
	}
	var changed []string
	if then, _ := loadIndex(last.base + lastFiles); then.files != nil {
		pair(then.files, now.Tree.files, func(old, current *File) {
			file := cmp.Or(current, old)
			if (old == nil || current == nil || old.Digest != current.Digest) && now.Counts(*file) {
				changed = append(changed, file.Path)
			}
		})
	}
	if m := (manifest{}); readJSON(last.base+lastManifest, &m) && m.SchemaVersion == manifestSchema {
		changed = append(changed, Differ(m.Inputs, now.Inputs)...)
		for _, then := range m.Answers {
			reading, _ := now.Tree.Read(then.Probe)
			if slices.Contains(then.Digests, reading.Digest()) {
				continue
			}
			names := Differ(then.Inputs, reading.Inputs)
			switch {
			case then.Kind == ProbeEmpty && len(names) == 0: // the run itself made or removed some
				names = []string{"empty folders"}
			case then.Kind == ProbeEmpty, then.Kind == ProbeIgnored:
				names = withoutParents(names, slices.Concat(changed, names))
			}
			changed = append(changed, names...)
		}
	}
	slices.Sort(changed)
	return Decision{reason, last.path, slices.Compact(changed)}
}
