package receipts

import (
	"time"

	"golang.org/x/sys/unix"
)

// Born returns when a file was made, or the zero time where that is not known.
func Born(path string) time.Time {
	var st unix.Stat_t
	if unix.Stat(path, &st) != nil {
		return time.Time{}
	}
	return time.Unix(st.Btim.Unix())
}
