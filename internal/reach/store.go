package reach

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/sluice/sluice/internal/atomicfile"
	"github.com/sluice/sluice/internal/trim"
)

// formatVersion also covers the meaning of a digest or a probe.
const formatVersion = "reach/v1"

// The bounds of a store. The entries written longest ago go first.
const (
	storeEntries = 10_000
	storeBytes   = 128 << 20
)

// store is a folder of entries. An entry is a line with the format's version
// and a checksum, then JSON. One that is damaged is as good as absent.
type store string

// entry is what a store can hold.
type entry interface{ record | vetRecord }

func (s store) path(key digest, name string) string {
	if s == "" {
		return ""
	}
	var h hasher
	h.add(string(key), name)
	return filepath.Join(string(s), string(h.sum()))
}

func header(body []byte) []byte { return []byte(formatVersion + " " + string(digestOf(body))) }

// load returns the zero entry where there is none.
func load[E entry](file string) *E {
	text, _ := os.ReadFile(file)
	first, body, _ := bytes.Cut(text, []byte("\n"))
	if e := new(E); bytes.Equal(first, header(body)) && json.Unmarshal(body, e) == nil {
		return e
	}
	return new(E)
}

// save does what it can: without a record, more tests run next time.
func save[E entry](file string, e *E) {
	if body, err := json.Marshal(e); err == nil && file != "" {
		_ = atomicfile.Write(file, slices.Concat(header(body), []byte("\n"), body))
	}
}

// bound removes what is beyond the store's limits.
func (s store) bound() {
	_, _ = trim.Folder(string(s), trim.Limits{Count: storeEntries, Bytes: storeBytes})
}
