package receipts

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"
)

// Digest is a SHA-256 sum. The zero Digest stands for what does not exist.
type Digest [sha256.Size]byte

// Sum returns the digest of a list of strings. No two lists share one.
func Sum(parts ...string) Digest {
	var text []byte
	for _, part := range parts {
		text = appendString(text, part)
	}
	return sha256.Sum256(text)
}

func appendString(to []byte, s string) []byte {
	return append(binary.AppendUvarint(to, uint64(len(s))), s...)
}

func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// MarshalText encodes d in hexadecimal.
func (d Digest) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, d[:]), nil }

// UnmarshalText decodes what MarshalText wrote.
func (d *Digest) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(d)) {
		return fmt.Errorf("%q is not a digest", text)
	}
	_, err := hex.Decode(d[:], text)
	return err
}

// summer streams named digests into one.
type summer struct {
	sum hash.Hash
	buf []byte
}

func newSummer() *summer { return &summer{sum: sha256.New()} }

func (s *summer) add(name string, d Digest) {
	s.buf = append(appendString(s.buf, name), d[:]...)
	if len(s.buf) >= 8<<10 {
		s.sum.Write(s.buf)
		s.buf = s.buf[:0]
	}
}

func (s *summer) digest() Digest {
	s.sum.Write(s.buf)
	return Digest(s.sum.Sum(nil))
}

// Input is one named part of a key: a file, a variable, a tool, a setting.
type Input struct {
	Name   string `json:"name"` // as a person should read it
	Digest Digest `json:"digest"`
}

// Key returns the digest of inputs, in their order.
func Key(inputs []Input) Digest {
	s := newSummer()
	for _, input := range inputs {
		s.add(input.Name, input.Digest)
	}
	return s.digest()
}

// Differ returns, sorted, the names that only one list has, or whose digests differ.
func Differ(before, after []Input) []string {
	sides := map[Input]int{}
	for side, inputs := range [][]Input{before, after} {
		for _, input := range inputs {
			if input.Digest != (Digest{}) {
				sides[input] |= 1 << side
			}
		}
	}
	var names []string
	for input, in := range sides {
		if in != 0b11 {
			names = append(names, input.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
