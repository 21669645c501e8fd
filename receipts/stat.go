package receipts

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
	"syscall"
	"time"
)

type fileKind byte

const (
	kindAbsent fileKind = iota
	kindFile
	kindExecutable
	kindLink
	kindFolder
	kindSpecial // a device, socket or pipe
)

// status is what the file system says of a path without its being read.
type status struct {
	kind fileKind
	// stamp sums up inode, mode, size, modification time and change time. No
	// program can set the last, so a write cannot leave the stamp as it was,
	// unless it falls in the same tick of the clock as the one before.
	stamp             uint64
	changed, modified int64 // Unix nanoseconds
}

func (s status) regular() bool { return s.kind == kindFile || s.kind == kindExecutable }

// tick is the longest that the file system's clock may stand still.
func (s status) tick() time.Duration {
	if s.changed%int64(10*time.Millisecond) == 0 {
		return 2 * time.Second // FAT, HFS+ and some network file systems
	}
	return 12 * time.Millisecond
}

// settledBy reports whether any write after the moment must change the stamp.
func (s status) settledBy(moment time.Time) bool {
	return s.kind == kindAbsent || s.changed+int64(s.tick()) < moment.UnixNano()
}

// trusted returns the stamp if it is settled, and else one that matches nothing.
func (s status) trusted(moment time.Time) uint64 {
	if s.settledBy(moment) {
		return s.stamp
	}
	return 0
}

var absent = status{stamp: 1}

func mix(values ...uint64) uint64 {
	sum := uint64(0x9e3779b97f4a7c15)
	for _, v := range values {
		sum = (sum ^ v) * 0xbf58476d1ce4e5b9
		sum ^= sum >> 29
	}
	return sum | 2 // neither 0 nor the stamp of what is absent
}

var readBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// hashFile streams a regular file into a digest that covers its execute bit.
func hashFile(path string, kind fileKind) (Digest, error) {
	// O_NONBLOCK: the file may have become a pipe since it was listed.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Digest{}, nil
	case errors.Is(err, fs.ErrPermission):
		return Sum("unreadable"), nil // and so to a check too
	case err != nil:
		return Digest{}, err
	}
	defer file.Close()
	buf := readBuffers.Get().(*[64 << 10]byte)
	defer readBuffers.Put(buf)
	sum := sha256.New()
	sum.Write([]byte{byte(kind)})
	_, err = io.CopyBuffer(sum, struct{ io.Reader }{file}, buf[:])
	return Digest(sum.Sum(nil)), err
}
