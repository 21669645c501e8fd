// Package checklist runs checks that are declared once, and reports them the
// same way to a person and to a program: the verdict first, then each problem
// with what to do about it.
//
// The promise is that a report can be acted on and trusted. A warning or a
// failure without a usable fix is itself an error; a check that panics takes no
// other with it; and a run that was interrupted is never a pass.
//
// [Declare] validates the checks, [List.Run] runs them side by side, and
// [Present] turns any function that returns a report into a Mage target, with
// progress, text or JSON, and an exit code.
package checklist
