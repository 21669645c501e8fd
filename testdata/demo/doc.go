// Package greet greets people.
package greet
