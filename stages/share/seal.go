package share

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/json"
	"errors"
	"time"

	"github.com/sluice/sluice/receipts"
)

// sealer encrypts claims for the machines that have the same signing key, such
// as the jobs of one CI matrix.
type sealer struct{ aead cipher.AEAD }

var errUnsteadyKey = errors.New("only an Ed25519 or RSA key can seal")

// newSealer takes its secret from the key's signature of a fixed commit, which
// is never stored. That needs no access to the key but git's own, and works
// for the kinds of key that sign the same text the same way each time.
func (x *exchange) newSealer(ctx context.Context) (*sealer, error) {
	text, err := x.sign(ctx, "This signature is the secret that seals "+parcelSchema+". Never publish it.", time.Unix(1, 0))
	if err != nil {
		return nil, err
	}
	_, signature, _, err := split(text)
	if err != nil {
		return nil, err
	}
	// The kind follows the magic word, a version and two lengths.
	const kindOffset = len("SSHSIG") + 3*4
	blob, _ := base64.StdEncoding.DecodeString(signature)
	if kind := blob[min(kindOffset, len(blob)):]; !bytes.HasPrefix(kind, []byte("ssh-ed25519")) && !bytes.HasPrefix(kind, []byte("ssh-rsa")) {
		return nil, errUnsteadyKey
	}
	secret := receipts.Sum(string(blob))
	block, err := aes.NewCipher(secret[:])
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &sealer{aead}, err
}

func (s *sealer) seal(c claims) ([]byte, error) {
	data, err := json.Marshal(c)
	return s.aead.Seal(nil, nil, data, nil), err
}

// open reports false for what another key sealed.
func (s *sealer) open(sealed []byte) (c claims, ok bool) {
	data, err := s.aead.Open(nil, nil, sealed, nil)
	return c, err == nil && json.Unmarshal(data, &c) == nil
}

// unseal returns a parcel's sealed claims, or false if this machine cannot read them.
func (x *exchange) unseal(p *parcel) (claims, bool) {
	if p.Sealed == nil {
		return claims{}, true
	}
	if s, err := x.sealer(); err == nil {
		return s.open(p.Sealed)
	}
	return claims{}, false
}
