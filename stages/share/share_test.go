package share

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/receipts"
)

// team is a bare remote, and one key that its members sign with and trust.
type team struct {
	*testing.T
	dir, remote, format string
}

func newTeam(t *testing.T, format string) *team {
	t.Helper()
	m := &team{T: t, dir: t.TempDir(), format: "--object-format=" + format}
	m.remote = filepath.Join(m.dir, "remote.git")
	t.Setenv("HOME", m.dir)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(m.dir, "config"))
	m.shell(m.dir, `ssh-keygen -q -t ed25519 -N '' -f key && echo "team $(cat key.pub)" >signers &&
		printf '[user]\nname=Test\nemail=test@example.com\nsigningKey=~/key\n[gpg "ssh"]\nallowedSignersFile=~/signers\n' >config &&
		git init -q --template= --bare `+m.format+` remote.git`)
	return m
}

func (m *team) shell(dir, script string) string {
	m.Helper()
	cmd := exec.CommandContext(m.Context(), "sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		m.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// member returns a new repository that has passed the named checks.
func (m *team) member(checks ...string) Options {
	m.Helper()
	dir := m.TempDir()
	m.shell(dir, `git init -q --template= `+m.format+` && git remote add origin "$HOME/remote.git"`)
	repo := must(git.Open(m.Context(), dir))
	tree := must(receipts.Scan(m.Context(), repo))
	for _, name := range checks {
		outcome := receipts.Outcome{Key: receipts.Sum(name), Status: receipts.Pass, CompletedAt: time.Now(), Origin: &receipts.Origin{Check: name}}
		if err := receipts.Open(repo).Put(outcome, tree); err != nil {
			m.Fatal(err)
		}
	}
	return Options{Dir: dir}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestConcurrentPushesLoseNothing(t *testing.T) {
	const pushers = 6
	m := newTeam(t, "sha256")
	var members []Options
	for i := range pushers {
		members = append(members, m.member(fmt.Sprint("check", i)))
	}
	var group errgroup.Group
	for _, member := range append(members, members[0]) { // and one clone twice
		group.Go(func() error {
			_, err := Push(t.Context(), member)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	if got := must(Pull(t.Context(), m.member())); got.Pulled != pushers || len(got.Refused) > 0 {
		t.Errorf("pulled %d of %d passes, and refused %v", got.Pulled, pushers, got.Refused)
	}
	if got := m.shell(m.remote, "git ls-tree "+Ref+" | wc -l"); got != fmt.Sprint(pushers) {
		t.Errorf("the ref has %s parcels, want %d", got, pushers)
	}
}

func TestBadEntriesAreRefusedByName(t *testing.T) {
	m := newTeam(t, "sha1")
	author := m.member("test")
	must(Push(t.Context(), author))
	good := m.shell(m.remote, "git cat-file blob $(git ls-tree "+Ref+" | cut -c13-52)") + "\n"
	head, message, _ := strings.Cut(good, "\n\n")
	unsigned, _, _ := strings.Cut(head, "gpgsig")
	x := must(begin(t.Context(), author))
	signed := func(message string) string { return must(x.sign(t.Context(), message, time.Now())) }
	key := receipts.Sum("test").String()
	entries := map[string]struct{ text, flaw string }{
		"changed":  {strings.Replace(good, key, receipts.Sum("other").String(), 1), "signature does not hold"},
		"unsigned": {unsigned + "\n" + message, "not signed"},
		"pgp":      {strings.ReplaceAll(good, "SSH SIG", "PGP SIG"), "not a parcel"},
		"..":       {"text", "not a parcel"},
		"empty":    {"", "not a parcel"},
		"huge":     {good + strings.Repeat(" ", maxParcelBytes), "larger than"},
		"escape":   {signed(strings.Replace(message, key, "../../../escaped", 1)), "malformed"},
		"cut":      {signed(message[:40]), "malformed"},
		"future":   {signed(`{"schemaVersion":"check-parcel/v2","passes":7}`), "check-parcel/v2"},
		"commit": {m.shell(author.Dir, "git cat-file commit $(git -c gpg.format=ssh commit-tree -S -m '"+message+"' $(git mktree </dev/null))") + "\n",
			"not a parcel"},
	}
	x.end()
	listing := []string{`printf '040000 tree %s\tfolder\n' $(git mktree </dev/null)`}
	for name, entry := range entries {
		if err := os.WriteFile(filepath.Join(m.dir, "entry"+name), []byte(entry.text), 0o600); err != nil {
			t.Fatal(err)
		}
		listing = append(listing, fmt.Sprintf(`printf '100644 blob %%s\t%s\n' $(git hash-object -w ../entry%[1]s)`, name))
	}
	entries["folder"] = struct{ text, flaw string }{flaw: "not a plain file"}
	m.shell(m.remote, "git update-ref "+Ref+" $(git commit-tree -m x $({ "+strings.Join(listing, "; ")+"; } | git mktree))")

	receiver := m.member()
	got := must(Pull(t.Context(), receiver))
	if got.Pulled != 0 || len(got.Refused) != len(entries) {
		t.Errorf("pulled %d passes, and refused %v", got.Pulled, got.Refused)
	}
	for name, entry := range entries {
		found := false
		for _, row := range got.Rows {
			found = found || strings.Contains(row.Label, `"`+name+`"`) && strings.Contains(row.Detail, entry.flaw)
		}
		if !found {
			t.Errorf("no row says of %q: %s\n%s", name, entry.flaw, must(json.MarshalIndent(got.Rows, "", " ")))
		}
	}

	// The author sees that its parcel is gone, and sends the pass again.
	must(Push(t.Context(), author))
	if got := must(Pull(t.Context(), receiver)); got.Pulled != 1 {
		t.Errorf("after a new push, pulled %d passes", got.Pulled)
	}
}

func TestHistoryStartsAfresh(t *testing.T) {
	m := newTeam(t, "sha1")
	must(Push(t.Context(), m.member("first")))
	m.shell(m.remote, fmt.Sprintf(`c=%[1]s; for _ in $(seq %d); do c=$(git commit-tree -m x -p $c %[1]s^{tree}); done; git update-ref %[1]s $c`, Ref, maxHistory-1))
	must(Push(t.Context(), m.member("second")))
	if got := m.shell(m.remote, "git rev-list --count "+Ref); got != "1" {
		t.Errorf("the ref has %s commits", got)
	}
	if got := must(Pull(t.Context(), m.member())); got.Pulled != 2 {
		t.Errorf("pulled %d passes, want both", got.Pulled)
	}
}

func TestRefusedPushEnds(t *testing.T) {
	m := newTeam(t, "sha1")
	m.shell(m.remote, "git config receive.hideRefs refs/sluice")
	if _, err := Push(t.Context(), m.member("test")); err == nil || !strings.Contains(err.Error(), "did not take the push") {
		t.Errorf("got %v", err)
	}
}

func TestOldestParcelsGoFirst(t *testing.T) {
	large := strings.Repeat(" ", maxParcelBytes)
	for name, c := range map[string]struct {
		parcels, want int
		text          string
		age           time.Duration
	}{
		"count": {parcels: maxParcels + 5, want: maxParcels},
		"bytes": {parcels: 20, text: large, want: maxRefBytes/maxParcelBytes + 1},
		"age":   {parcels: 5, age: maxAge + time.Hour, want: 1},
	} {
		var s shelf
		for i := range c.parcels {
			s.parcels = append(s.parcels, &parcel{blob: fmt.Sprint(i), text: c.text, signedAt: time.Now().Add(-c.age)})
		}
		added := &parcel{blob: "new"}
		if got, all := s.kept(added), slices.Concat(s.parcels, []*parcel{added}); !slices.Equal(got, all[len(all)-c.want:]) {
			t.Errorf("%s: kept %d parcels, want the newest %d", name, len(got), c.want)
		}
	}
}
