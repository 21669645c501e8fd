package receipts

import (
	"errors"
	"time"

	"github.com/sluice/sluice/internal/trim"
)

// The bounds of the store. What was used least recently goes first.
const (
	MaxKeys     = 10_000
	MaxReceipts = 2_000
	MaxIdle     = 30 * 24 * time.Hour
)

// Bound cuts the store back if it has outgrown its bounds. It is cheap if not.
func (s *Store) Bound() {
	_, _ = s.trim(0)
}

// Prune is [Store.Bound], and also removes what has not been used for
// [MaxIdle]. It returns how many keys and receipts went.
func (s *Store) Prune() (int, error) { return s.trim(MaxIdle) }

func (s *Store) trim(idle time.Duration) (int, error) {
	keys, keysErr := trim.Folder(s.repo.StoreDir(outcomesDir), trim.Limits{Count: MaxKeys, Idle: idle})
	receipts, receiptsErr := trim.Folder(s.repo.StoreDir(receiptsDir), trim.Limits{Count: MaxReceipts, Idle: idle})
	return keys + receipts, errors.Join(keysErr, receiptsErr)
}
