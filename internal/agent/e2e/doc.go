// Package e2e drives the real agent CLIs against a scripted model on loopback.
//
// The tests are skipped unless -prefix names a folder into which npm installed
// the CLIs (see docs/agents.md). No agent is ever taken from PATH, and none
// sees the caller's environment, home folder or keys.
package e2e
