package receipts

import (
	"io/fs"
	"math"
	"os"
	"path/filepath"
)

type openFolder string

func openFolderAt(path string) openFolder { return openFolder(path) }

func (f openFolder) close() {}

func (f openFolder) lstat(name string) status { return lstat(filepath.Join(string(f), name)) }

func lstat(path string) status { return statusOf(os.Lstat(path)) }

func stat(path string) status { return statusOf(os.Stat(path)) }

// statusOf has no change time to go by, so it lets nothing settle.
func statusOf(info fs.FileInfo, err error) status {
	if err != nil {
		return absent
	}
	s := status{kind: kindSpecial, changed: math.MaxInt64 / 2, modified: info.ModTime().UnixNano()}
	s.stamp = mix(uint64(info.Size()), uint64(s.modified))
	switch info.Mode().Type() {
	case 0:
		s.kind = kindFile
	case fs.ModeSymlink:
		s.kind = kindLink
	case fs.ModeDir:
		s.kind = kindFolder
	}
	return s
}
