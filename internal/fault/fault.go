// Package fault gives an error the two things that a user needs from it: what
// to do next, and the right exit code.
package fault

import (
	"errors"
	"fmt"
)

// The exit codes of every target.
const (
	ExitPassed = 0
	ExitBroke  = 1 // Sluice or the machine broke, or the run was interrupted
	ExitUsage  = 2 // wrong usage or configuration
	ExitFailed = 3
)

// Error is a cause with its fix and its exit code.
type Error struct {
	Cause error
	Fix   string // a sentence that says what to do
	Code  int
}

// Usage reports wrong usage or configuration. It formats as [fmt.Errorf] does.
func Usage(format string, args ...any) *Error {
	return &Error{Cause: fmt.Errorf(format, args...), Code: ExitUsage}
}

// Broke reports that the machine let Sluice down. It formats as [fmt.Errorf] does.
func Broke(format string, args ...any) *Error {
	return &Error{Cause: fmt.Errorf(format, args...), Code: ExitBroke}
}

// WithFix returns the error with a sentence that says what to do about it.
func (e *Error) WithFix(format string, args ...any) *Error {
	return &Error{Cause: e.Cause, Fix: fmt.Sprintf(format, args...), Code: e.Code}
}

func (e *Error) Error() string { return e.Cause.Error() }

func (e *Error) Unwrap() error { return e.Cause }

// ExitStatus is the method through which Mage learns an exit code.
func (e *Error) ExitStatus() int { return e.Code }

// Code returns the exit code for err, however deeply it is wrapped.
func Code(err error) int {
	var known *Error
	switch {
	case err == nil:
		return ExitPassed
	case errors.As(err, &known):
		return known.Code
	default:
		return ExitBroke
	}
}

// Fix returns the fix that err carries, or "".
func Fix(err error) string {
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Fix
	}
	return ""
}
