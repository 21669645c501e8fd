package share

import (
	"testing"

	"github.com/sluice/sluice/receipts"
)

func TestWhatIsReadByWayOfTheHome(t *testing.T) {
	for _, c := range []struct {
		root, name string
		want       bool
	}{
		{"/home/me/src/app", "", false},
		{"/home/me/src/app", "testdata/in", false},
		{"/home/me/src/app", "../lib/go.mod", false},
		{"/home/me/src/app", "/etc/hosts", false},
		{"/home/me/src/app", "/home/mel/.netrc", false},
		{"/home/me/src/app", "/home/me", true},
		{"/home/me/src/app", "/home/me/src/lib/go.mod", true},
		{"/home/me/src/app", "../../.netrc", true},
		{"/home/me/app", "..", true},
		{"/home/app", "../me/.netrc", true},
		{"/home/me", ".bashrc", false},
	} {
		p := privacy{root: c.root, homes: []string{"/home/me"}}
		outcome := receipts.Outcome{Observed: []receipts.Observation{{Name: c.name}}}
		if got := p.inHome(outcome) != nil; got != c.want {
			t.Errorf("%q from %s: got %t", c.name, c.root, got)
		}
	}
}
