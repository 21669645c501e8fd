//go:build !linux && !darwin

package receipts

import "time"

// Born returns the zero time, since it is not known here when a file was made.
func Born(string) time.Time { return time.Time{} }
