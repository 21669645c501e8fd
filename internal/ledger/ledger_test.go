package ledger_test

import (
	"errors"
	"os"
	"testing"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/ledger"
)

// begin starts a run on the plan "p".
func begin(t *testing.T, repo *git.Repo) (*ledger.Lock, *ledger.Book) {
	t.Helper()
	lock, err := ledger.Acquire(t.Context(), repo)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(lock.Release)
	book, err := lock.Open("p")
	if err == nil {
		err = book.Update(func(r *ledger.Record) { r.Run = lock.Run() })
	}
	if err != nil {
		t.Fatal(err)
	}
	return lock, book
}

func TestARunIsLiveOnlyWhileItHoldsTheLock(t *testing.T) {
	repo := &git.Repo{CommonDir: t.TempDir()}
	expect := func(want ledger.RunState) {
		t.Helper()
		if record, err := ledger.Read(repo, "p"); err != nil || record.Run.State != want {
			t.Fatalf("got %+v, %v; want a run that is %q", record, err, want)
		}
	}
	expect("")
	lock, _ := begin(t, repo)
	expect(ledger.Live)
	if _, err := ledger.Acquire(t.Context(), repo); fault.Code(err) != fault.ExitUsage {
		t.Fatalf("a second lock: %v", err)
	}
	lock.Release()
	expect(ledger.Interrupted)

	next, err := ledger.Acquire(t.Context(), repo)
	if err != nil {
		t.Fatal(err)
	}
	defer next.Release()
	expect(ledger.Interrupted)
}

func TestAnUnreadableRecordIsSetAside(t *testing.T) {
	for _, text := range []string{"", `{"version":1,"stor`, `{"version":2}`, `{"version":1,"stories":[null]}`} {
		repo := &git.Repo{CommonDir: t.TempDir()}
		lock, _ := begin(t, repo)
		lock.Release()
		path := ledger.Path(repo, "p")
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := ledger.Read(repo, "p"); !errors.Is(err, ledger.ErrUnreadable) {
			t.Errorf("reading %q: %v", text, err)
		}
		begin(t, repo)
		if kept, err := os.ReadFile(path + ".unreadable"); err != nil || string(kept) != text {
			t.Errorf("%q was kept as %q, %v", text, kept, err)
		}
	}
}

func TestARestartKeepsTheCostAndDropsTheCount(t *testing.T) {
	repo := &git.Repo{CommonDir: t.TempDir()}
	_, book := begin(t, repo)
	err := book.Update(func(r *ledger.Record) {
		story := &ledger.Story{ID: "A", Attempts: []*ledger.Attempt{{Outcome: ledger.Failed, Spend: ledger.Spend{USD: 1, Priced: 1}}}}
		story.Restart()
		story.Attempts = append(story.Attempts,
			&ledger.Attempt{Outcome: ledger.Stopped, Spend: ledger.Spend{Unpriced: 1}},
			&ledger.Attempt{Outcome: ledger.Passed, Spend: ledger.Spend{USD: 0.25, Priced: 1}})
		r.Stories = append(r.Stories, story)
	})
	if err != nil {
		t.Fatal(err)
	}
	record := ledger.All(repo)[0]
	if charged, cost := record.Story("A").Charged(), record.Total().String(); charged != 1 || cost != "$1.25+" {
		t.Errorf("charged %d attempts and %s", charged, cost)
	}
}
