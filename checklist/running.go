package checklist

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// heartbeat is how often a log hears that checks are still running.
const heartbeat = 20 * time.Second

// running shows which checks of a list are under way.
type running struct {
	stop func()

	mu    sync.Mutex
	since map[string]time.Time
}

func watch(ctx context.Context) *running {
	r := &running{stop: func() {}, since: map[string]time.Time{}}
	switch c := scopeOf(ctx).console; {
	case c == nil:
	case c.live():
		r.stop = c.show(r.spinners)
	default:
		r.stop = every(heartbeat, func() {
			if checks := r.list(); len(checks) > 0 {
				c.println("still running: " + strings.Join(checks, ", "))
			}
		})
	}
	return r
}

func (r *running) add(id string) (remove func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.since[id] = time.Now()
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.since, id)
	}
}

func (r *running) list() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	checks := slices.Sorted(maps.Keys(r.since))
	for i, id := range checks {
		checks[i] = fmt.Sprintf("%s (%s)", id, time.Since(r.since[id]).Truncate(time.Second))
	}
	return checks
}

func (r *running) spinners() []string {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	frame := frames[time.Now().UnixMilli()/frameInterval.Milliseconds()%int64(len(frames))]
	lines := r.list()
	for i, line := range lines {
		lines[i] = string(frame) + " " + line
	}
	return lines
}
