package reach

import (
	"path"
	"time"
)

// However busy the machine is, each test and span gets a process to itself.
func init() { startupBudget, spanPayoff = time.Hour, 0 }

// Selected lists the selected tests as package.Test, and a package that is left
// to Go's cache as package?.
func (s *Selection) Selected() (names []string) {
	for _, u := range s.suites {
		for _, test := range u.pending {
			names = append(names, path.Base(u.under.ImportPath)+"."+test)
		}
	}
	for _, p := range s.unsure {
		names = append(names, path.Base(p.ImportPath)+"?")
	}
	return names
}
