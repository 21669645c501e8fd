package proc

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

const parentPoll = 100 * time.Millisecond

// Interruptible returns a context that ends on SIGINT, SIGTERM or SIGHUP. In a
// Mage target it also ends when mage dies, since mage passes no signal on.
func Interruptible(parent context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // nohup asks to be left running
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(parent, signals...)
	if os.Getenv("MAGEFILE_GOCMD") != "" { // mage sets it for every target
		go stopWithParent(ctx, os.Getppid(), stop)
	}
	return ctx, stop
}

func stopWithParent(ctx context.Context, parent int, stop func()) {
	for os.Getppid() == parent {
		select {
		case <-ctx.Done():
			return
		case <-time.After(parentPoll):
		}
	}
	stop()
}
