package share

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sluice/sluice/receipts"
)

const parcelSchema = "check-parcel/v1"

// pass is all that travels of an outcome.
type pass struct {
	Check       string                 `json:"check"`
	Key         receipts.Digest        `json:"key"`
	DurationMS  int64                  `json:"durationMs"`
	CompletedAt time.Time              `json:"completedAt"`
	Observed    []receipts.Observation `json:"observed,omitempty"`

	AmongStrays bool `json:"amongStrays,omitempty"`
}

func passOf(o receipts.Outcome) pass {
	return pass{o.Origin.Check, o.Key, o.DurationMS, o.CompletedAt, o.Observed, o.AmongStrays}
}

func (p pass) outcome(remote, signer string) receipts.Outcome {
	return receipts.Outcome{
		Key: p.Key, DurationMS: p.DurationMS, CompletedAt: p.CompletedAt, Observed: p.Observed, AmongStrays: p.AmongStrays,
		Origin: &receipts.Origin{Check: p.Check, Remote: remote, Signer: signer},
	}
}

// id names one run at a key. A revocation names that, so no clock has to say
// whether a pass came before it or after.
func (p pass) id() receipts.Digest {
	return receipts.Sum(p.Key.String(), p.CompletedAt.UTC().Format(time.RFC3339Nano))
}

func (p pass) expired() bool { return time.Since(p.CompletedAt) > maxAge }

// claims is what a signer says.
type claims struct {
	Passes  []pass            `json:"passes,omitempty"`
	Revoked []receipts.Digest `json:"revoked,omitempty"` // the ids of passes
}

func (c claims) empty() bool { return len(c.Passes)+len(c.Revoked) == 0 }

// contents is the message of a parcel.
type contents struct {
	SchemaVersion string `json:"schemaVersion"`
	claims
	Sealed []byte `json:"sealed,omitempty"` // more claims, encrypted
}

// parcel is one file on the ref. Its text is that of a signed commit with no
// files and no parent, since a commit is what git can sign and verify.
type parcel struct {
	name, blob string
	text       string
	signedAt   time.Time // zero where it does not even look like a parcel
	contents
	flaw error // why it is refused
}

// The identity on every commit that Sluice makes here. Nothing else is
// committed under it, so a signed commit of the project cannot pose as a
// parcel, whoever wrote its message.
const (
	identityName  = "Sluice receipts"
	identityEmail = "receipts@sluice.invalid"
)

func identity(when time.Time) []string {
	var env []string
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		env = append(env, role+"NAME="+identityName, role+"EMAIL="+identityEmail, fmt.Sprintf("%sDATE=@%d +0000", role, when.Unix()))
	}
	return env
}

// header matches no signature but SSH's, or the GnuPG keyring would be trusted too.
var header = sync.OnceValue(func() *regexp.Regexp {
	who := regexp.QuoteMeta(identityName+" <"+identityEmail+">") + ` ([1-9]\d{0,9}) \+0000\n`
	return regexp.MustCompile(`^tree (?:[0-9a-f]{40}|[0-9a-f]{64})\nauthor ` + who + `committer ` + who +
		`(?:gpgsig(?:-sha256)? -----BEGIN SSH SIGNATURE-----\n((?: [A-Za-z0-9+/=]+\n)+) -----END SSH SIGNATURE-----\n)?$`)
})

// split returns the parts of a signed commit's text.
func split(text string) (signedAt time.Time, signature, message string, err error) {
	head, message, _ := strings.Cut(text, "\n\n")
	match := header().FindStringSubmatch(head + "\n")
	switch {
	case match == nil:
		return time.Time{}, "", "", errors.New("it is not a parcel")
	case match[3] == "":
		return time.Time{}, "", "", errors.New("it is not signed")
	}
	seconds, _ := strconv.ParseInt(match[2], 10, 64)
	return time.Unix(seconds, 0), strings.Join(strings.Fields(match[3]), ""), message, nil
}

// parse fills in what the parcel says, which is yet to be believed.
func (p *parcel) parse() (err error) {
	var message string
	if p.signedAt, _, message, err = split(p.text); err != nil {
		return err
	}
	var version struct{ SchemaVersion string }
	if json.Unmarshal([]byte(message), &version) == nil && version.SchemaVersion != parcelSchema {
		return fmt.Errorf("its format is %.40q, and this version of Sluice reads %s", version.SchemaVersion, parcelSchema)
	}
	var c contents
	if err := json.Unmarshal([]byte(message), &c); err != nil {
		return fmt.Errorf("it is malformed: %w", err)
	}
	if slices.ContainsFunc(c.Passes, func(p pass) bool { return p.Key == receipts.Digest{} || p.Check == "" }) {
		return errors.New("it is malformed: a pass lacks its key or its check")
	}
	p.contents = c
	return nil
}
