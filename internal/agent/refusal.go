package agent

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A refusal is an error that kept a CLI from its model.
type refusal struct {
	status     int // of HTTP; 0 where there was none
	message    string
	retryAfter time.Duration
	final      bool // the CLI gave up
}

// The statuses that have a meaning here. Package net/http would slow every start.
const (
	statusUnauthorized    = 401
	statusPaymentRequired = 402
	statusForbidden       = 403
	statusNotFound        = 404
	statusTimeout         = 408
	statusTooManyRequests = 429
	statusServerError     = 500
)

// passes reports whether waiting will help: a rate limit, or a provider that is
// overloaded or down.
func (r *refusal) passes() bool {
	return (r.status == statusTooManyRequests || r.status == statusTimeout || r.status >= statusServerError) && !r.unpaid()
}

func (r *refusal) needsLogin() bool {
	return r.status == statusUnauthorized || r.status == statusForbidden
}

// lasts reports whether every other story would meet the same error.
func (r *refusal) lasts() bool {
	return r.status == statusPaymentRequired || r.status == statusNotFound || r.unpaid() ||
		r.status == 0 && mentions(r.message, "connection error", "unable to connect", "cannot connect", "fetch failed", "error sending request")
}

// unpaid spots an empty account, which providers report as 400 or 429.
func (r *refusal) unpaid() bool {
	return mentions(r.message, "insufficient_quota", "credit balance is too low", "quota exceeded. check your plan")
}

func mentions(message string, phrases ...string) bool {
	message = strings.ToLower(message)
	for _, phrase := range phrases {
		if strings.Contains(message, phrase) {
			return true
		}
	}
	return false
}

var (
	statusInProse = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(?:status|code)"?[:= ]+([45]\d\d)\b`)
	})
	delayInProse = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(?:try again in|retry in|retry after|retrying in|retrying after|reset after) ((?:[\d.]+ ?(?:ms|h|m|s) ?)+)`)
	})
)

// refusalIn reads an error that a CLI gives only as a sentence.
func refusalIn(message string) refusal {
	r := refusal{message: message}
	if match := statusInProse().FindStringSubmatch(message); match != nil {
		r.status, _ = strconv.Atoi(match[1])
	}
	if match := delayInProse().FindStringSubmatch(message); match != nil {
		r.retryAfter, _ = time.ParseDuration(strings.ReplaceAll(match[1], " ", ""))
	}
	return r
}

// complaint picks from standard error the line most likely to say what is
// wrong. The last is often the end of a usage text or of a stack trace.
func complaint(stderr string) string {
	for line := range strings.Lines(stderr) {
		if mentions(line, "error", "unknown") {
			return line
		}
	}
	return lastLine(stderr)
}
