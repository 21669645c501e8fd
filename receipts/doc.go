// Package receipts proves that checks passed on exactly this content.
//
// What a check can see is in its key. [Scan] fingerprints the work tree by the
// bytes on disk, never by git's idea of a file or by a timestamp alone. A
// [Probe] fingerprints what lies beyond it: a program, an ignored file. A
// [Store] keeps outcomes by key, shared by all work trees, and hands one back
// only while everything that was observed with it still holds. Whatever cannot
// be read, or proved, is a miss.
//
// The package knows nothing of any language: its caller says what a check sees.
package receipts
