package agent

import (
	"context"
	"time"
)

// MaxWait bounds the time that one request spends waiting for rate limits. It
// is long enough to outlast a subscription's five-hour window.
const MaxWait = 6 * time.Hour

const (
	firstWait   = time.Second
	longestStep = 5 * time.Minute
)

// A backoff spaces the tries of one request.
type backoff struct {
	step, waited time.Duration
}

// next returns how long to wait: a step that doubles each time, or the delay
// that the provider gave where that is longer. It is false past [MaxWait].
func (b *backoff) next(given time.Duration) (time.Duration, bool) {
	b.step = min(max(2*b.step, firstWait), longestStep)
	wait := max(b.step, given)
	if wait > MaxWait-b.waited {
		return 0, false
	}
	b.waited += wait
	return wait, true
}

// seconds converts a delay that an agent gave, which may be any number.
func seconds(s float64) time.Duration {
	return time.Duration(min(max(s, 0), 2*MaxWait.Seconds()) * float64(time.Second))
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
