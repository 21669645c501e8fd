package receipts

import (
	"encoding/binary"
	"hash/crc32"
	"os"

	"github.com/sluice/sluice/internal/atomicfile"
)

// The index is a cache of the last scan: its magic line, the lists of a
// [listing] and of a [hashCache], each after its length, and a checksum. It is
// binary because reading it is most of an answer from a receipt.
const (
	indexFile  = "index"
	indexMagic = "sluice-index/v1\n"
)

const (
	flagTracked = 1 << iota
	flagSettled
)

// Save keeps what the scan and its probes have read, so that the next need not
// read it again. A failure costs only that time, and is not reported.
func (t *Tree) Save() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.beyond.takeLearned() || t.unsaved {
		_ = atomicfile.Write(t.repo.LocalDir(indexFile), encodeIndex(t.listing, t.beyond.worthKeeping()))
		t.unsaved = false
	}
}

func encodeIndex(l listing, beyond []File) []byte {
	out := make([]byte, 0, 80*(len(l.files)+len(beyond)))
	out = append(append(out, indexMagic...), l.rulesEnv[:]...)
	number := func(n uint64) { out = binary.LittleEndian.AppendUint64(out, n) }
	number(uint64(len(l.rules)))
	for _, r := range l.rules {
		out = appendString(out, r.path)
		number(r.stamp)
	}
	number(uint64(len(l.folders)))
	for _, f := range l.folders {
		out = appendString(out, f.prefix)
		number(f.names)
		number(f.stamp)
		number(uint64(f.shift))
	}
	number(uint64(len(l.ignored)))
	for _, path := range l.ignored {
		out = appendString(out, path)
	}
	for _, files := range [][]File{l.files, beyond} {
		number(uint64(len(files)))
		for _, f := range files {
			var flags byte
			if f.Tracked {
				flags |= flagTracked
			}
			if f.settled {
				flags |= flagSettled
			}
			out = append(append(appendString(out, f.Path), f.Digest[:]...), flags)
			number(f.stamp)
		}
	}
	return binary.LittleEndian.AppendUint32(out, crc32.ChecksumIEEE(out))
}

// loadIndex returns what is empty where the file is missing or damaged.
func loadIndex(path string) (listing, *hashCache) {
	data, _ := os.ReadFile(path)
	end := len(data) - crc32.Size
	if end < len(indexMagic) || string(data[:len(indexMagic)]) != indexMagic ||
		crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return listing{}, newHashCache(nil)
	}
	d := decoder(data[len(indexMagic):end])
	l := listing{rulesEnv: d.digest()}
	l.rules = decodeList(&d, func() rule { return rule{d.text(), d.number()} })
	l.folders = decodeList(&d, func() folder { return folder{d.text(), d.number(), d.number(), int64(d.number())} })
	l.ignored = decodeList(&d, d.text)
	l.files = decodeList(&d, d.file)
	return l, newHashCache(decodeList(&d, d.file))
}

// decoder is the unread rest of an index whose checksum was right.
type decoder []byte

func decodeList[T any](d *decoder, item func() T) []T {
	items := make([]T, d.number())
	for i := range items {
		items[i] = item()
	}
	return items
}

func (d *decoder) take(n int) []byte {
	taken := (*d)[:n]
	*d = (*d)[n:]
	return taken
}

func (d *decoder) number() uint64 { return binary.LittleEndian.Uint64(d.take(8)) }

func (d *decoder) digest() Digest { return Digest(d.take(len(Digest{}))) }

func (d *decoder) text() string {
	length, size := binary.Uvarint(*d)
	return string(d.take(size + int(length))[size:])
}

func (d *decoder) file() File {
	path, digest, flags := d.text(), d.digest(), d.take(1)[0]
	return File{Path: path, Digest: digest, Tracked: flags&flagTracked != 0, settled: flags&flagSettled != 0, stamp: d.number()}
}
