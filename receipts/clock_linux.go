package receipts

import (
	"time"

	"golang.org/x/sys/unix"
)

// fileSystemNow returns a moment that parts earlier writes from later ones.
// Linux stamps files by a coarse clock, so that takes waiting for its next tick.
func fileSystemNow() time.Time {
	now := time.Now()
	for range 100 {
		var coarse unix.Timespec
		if unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &coarse) != nil || coarse.Nano() >= now.UnixNano() {
			break
		}
		time.Sleep(500 * time.Microsecond)
	}
	return now
}
