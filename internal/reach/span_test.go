package reach_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// table has a slow test whose subtests each leave their name in $RAN.
const table = arithmetic + `
-- table_test.go --
package m

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

var total int

func add() bool { total = Add(1, 2); return total == 3 }
func neg() bool { return Neg(1) == -1 }

func TestTable(t *testing.T) {
	run := func(name string, ok func() bool) {
		t.Run(name, func(t *testing.T) {
			time.Sleep(200 * time.Millisecond)
			if os.WriteFile(filepath.Join(os.Getenv("RAN"), name), nil, 0o666) != nil || !ok() {
				t.Error("wrong " + name)
			}
		})
	}
	run("add", add)
	run("neg", neg)
}
`

// newTable returns a project whose table has been timed, and a way to see which
// subtests have run since the last look.
func newTable(t *testing.T, archive string) (p *project, subtests func() string) {
	t.Helper()
	p, dir := newProject(t, archive), t.TempDir()
	p.module.Env = append(p.module.Env, "RAN="+dir)
	subtests = func() string {
		var names []string
		files, _ := filepath.Glob(filepath.Join(dir, "*"))
		for _, file := range files {
			names = append(names, filepath.Base(file))
			_ = os.Remove(file)
		}
		return strings.Join(slices.Sorted(slices.Values(names)), " ")
	}
	p.pass()
	wantRan(t, subtests(), "add neg")
	return p, subtests
}

func TestASlowTableIsSelectedInParts(t *testing.T) {
	t.Parallel()
	p, subtests := newTable(t, table)
	p.replace("table_test.go", `run("neg", neg)`, `run("neg", neg); run("zero", neg)`)
	wantRan(t, p.pass(), "TestTable")
	wantRan(t, subtests(), "add neg zero")

	p.replace("m.go", "a + b", "b + a")
	wantRan(t, p.pass(), "TestAdd TestTable")
	wantRan(t, subtests(), "add")
	wantRan(t, p.pass(), "")

	p.replace("table_test.go", "Neg(1) == -1", "Neg(1) == 1")
	wantFailure(t, p, "TestTable", "wrong neg")
	wantRan(t, subtests(), "neg")
}

func TestSubtestsThatNeedEachOtherStayTogether(t *testing.T) {
	t.Parallel()
	p, subtests := newTable(t, strings.Replace(table, "Neg(1) == -1", "Neg(total) == -3", 1))
	for _, edit := range [][2]string{{"a + b", "b + a"}, {"b + a", "0 + b + a"}} {
		p.replace("m.go", edit[0], edit[1])
		wantRan(t, p.pass(), "TestAdd TestTable")
		wantRan(t, subtests(), "add neg")
	}
}
