//go:build !linux

package receipts

import "time"

// fileSystemNow returns a moment that parts earlier writes from later ones.
func fileSystemNow() time.Time { return time.Now() }
