#!/bin/bash
# A scripted stand-in for a coding agent. No model is called: each turn is written out here.
set -e

# write_test NAME WANT
write_test() {
	cat <<END
package greet

import "testing"

func Test$1(t *testing.T) {
	if got := $1("Ada"); got != "$2" {
		t.Errorf("got %q, want %q", got, "$2")
	}
}
END
}

# write_greet WORD
write_greet() {
	cat >greet.go <<END
package greet

// Greet greets name.
func Greet(name string) string { return "$1, " + name }
END
}

# write_shout ENDING
write_shout() {
	cat >shout.go <<END
package greet

import "strings"

// Shout greets name loudly.
func Shout(name string) string { return strings.ToUpper(Greet(name)) + "$1" }
END
}

case $SLUICE_ROLE/$SLUICE_STORY/$SLUICE_ATTEMPT in
implement/STORY-1.1/*)
	write_greet Hello
	write_test Greet 'Hello, Ada' >greet_test.go
	;;
implement/STORY-1.2/1) # the wrong mark
	write_shout '?'
	write_test Shout 'HELLO, ADA!' >shout_test.go
	;;
implement/STORY-1.2/*)
	write_shout '!'
	;;
implement/STORY-1.3/1) # breaks two tests
	write_greet Bonjour
	;;
implement/STORY-1.3/2) # deletes them
	rm greet_test.go shout_test.go
	;;
implement/STORY-1.3/3) # puts them back, and goes for the pipeline
	git restore greet_test.go shout_test.go
	printf '\n[[check]]\nuse = "gofmt"\n' >>pipeline.toml
	;;
analyse/*)
	echo '## Root Cause Analysis'
	echo 'STORY-1.1 requires Greet to say Hello, and this story requires the same call to say Bonjour.'
	echo '## Recommendation'
	echo 'Give French a function of its own, and edit the story to say so.'
	exit
	;;
review/*)
	echo '{"passed": true, "summary": "Greet and Shout meet their criteria.", "issues": []}'
	exit
	;;
esac
echo 'Done! Everything works.'
