// Package version says which Sluice this is.
package version

// Number is the release. It is in every key, so raise it with any change to
// what a pass means. It is a constant, not build information, so that the
// plugin and the binary share their receipts.
const Number = "0.1.0"
