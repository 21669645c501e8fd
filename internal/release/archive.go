package release

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"time"
)

type file struct {
	name       string // slash-separated
	data       []byte
	executable bool
}

// pack returns a gzipped tar of files under folder. It records no owner, and
// the same time whenever it is made.
func pack(folder string, files []file) ([]byte, error) {
	var archive bytes.Buffer
	zipper := gzip.NewWriter(&archive)
	writer := tar.NewWriter(zipper)
	for _, f := range files {
		header := &tar.Header{
			Name:    folder + "/" + f.name,
			Size:    int64(len(f.data)),
			Mode:    0o644,
			ModTime: time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC), // GNU tar warns of the epoch
		}
		if f.executable {
			header.Mode = 0o755
		}
		if err := writer.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := writer.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(writer.Close(), zipper.Close())
	return archive.Bytes(), err
}
