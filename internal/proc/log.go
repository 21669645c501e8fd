package proc

import (
	"os"
	"path/filepath"
)

// AppendLog opens a log for appending, and makes it and its folder if need be.
func AppendLog(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
}
