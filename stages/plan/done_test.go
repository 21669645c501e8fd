package plan

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sluice/sluice/internal/git"
)

// project is a repository with the sample plans in it, uncommitted.
type project struct {
	*testing.T
	repo *git.Repo
}

func newProject(t *testing.T) project {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	p := project{t, &git.Repo{Root: unpack(t, asIs)}}
	p.git("init", "-q", "--template=", "-b", "main")
	p.repo = must(git.Open(t.Context(), p.repo.Root))
	p.commit("start")
	return p
}

func (p project) git(args ...string) string {
	return must(p.repo.Run(p.Context(), append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"}, args...)...))
}

// commit changes a new file, so that there is something to revert.
func (p project) commit(message string) string {
	file := digest(message, p.git("rev-list", "--all", "--count"))
	write(p, p.repo.Root, file, file)
	p.git("add", file)
	p.git("commit", "-qm", message)
	return p.git("rev-parse", "HEAD")
}

func (p project) load(place string) *Plan {
	return must(Load(p.Context(), Options{Dir: p.repo.Root, Plan: place}))[0]
}

func (p project) finish(plan *Plan, id string) string {
	return p.commit(plan.CommitMessage(plan.Story(id)))
}

func (p project) wantDone(plan *Plan, ref, want string) {
	p.Helper()
	if got := strings.Join(slices.Sorted(maps.Keys(must(plan.Done(p.Context(), p.repo, ref)))), " "); got != want {
		p.Errorf("done at %s: %q, want %q", ref, got, want)
	}
}

func TestRevertsReopenAndCloseAStory(t *testing.T) {
	p := newProject(t)
	plan := p.load("sprints")
	p.wantDone(plan, "no-such-branch", "")
	p.commit("feat(sprint-1): STORY-1.3 has no trailer")
	first := p.finish(plan, "STORY-1.1")
	p.finish(plan, "STORY-1.2")
	p.wantDone(plan, "HEAD", "STORY-1.1 STORY-1.2")
	p.wantDone(plan, first, "STORY-1.1")

	p.git("revert", "--no-edit", first)
	p.wantDone(plan, "HEAD", "STORY-1.2")
	p.git("revert", "--no-edit", "--reference", "HEAD")
	p.wantDone(plan, "HEAD", "STORY-1.1 STORY-1.2")
	p.git("revert", "--no-edit", "HEAD")
	p.wantDone(plan, "HEAD", "STORY-1.2")
	again := p.finish(plan, "STORY-1.1")
	if got := must(plan.Done(t.Context(), p.repo, "HEAD"))["STORY-1.1"]; got != again {
		t.Errorf("STORY-1.1 is done by %s, want %s", got, again)
	}
}

func TestTheRecordSurvivesWhatPeopleDoToHistory(t *testing.T) {
	p := newProject(t)
	plan := p.load("sprints")
	p.git("checkout", "-qb", "work")
	p.finish(plan, "STORY-1.1")
	p.git("revert", "--no-edit", p.finish(plan, "STORY-1.2"))
	p.wantDone(plan, "work", "STORY-1.1")

	p.git("checkout", "-q", "main")
	p.commit("elsewhere")
	p.git("rebase", "-q", "main", "work")
	p.wantDone(plan, "work", "STORY-1.1")

	p.git("checkout", "-q", "main")
	p.git("merge", "-q", "--no-ff", "-m", "merge", "work")
	p.wantDone(plan, "main", "STORY-1.1")
	p.git("revert", "--no-edit", "-m1", "HEAD")
	p.wantDone(plan, "main", "")

	p.git("checkout", "-qb", "more")
	p.finish(plan, "STORY-1.3")
	p.git("checkout", "-q", "main")
	p.git("merge", "-q", "--squash", "more")
	p.git("commit", "-q", "--no-edit")
	p.wantDone(plan, "main", "STORY-1.3")

	write(t, p.repo.Root, "moved/sprint-01-greetings.md", content(p.repo.Root, plan.Path))
	p.wantDone(p.load("moved"), "main", "STORY-1.3")

	for _, damage := range []string{"{", `{"version":1,"tip":"` + strings.Repeat("1", 40) + `"}`} {
		write(t, p.repo.StoreDir("plans"), "history.json", damage)
		p.wantDone(plan, "main", "STORY-1.3")
	}
}

func TestBMADSubjectsMarkStoriesDone(t *testing.T) {
	p := newProject(t)
	p.commit("feat(sprint-1): STORY-1.10 Ten")
	p.commit("feat(sprint-2): STORY-1.1 of another sprint")
	p.commit("docs: mention\n\nfeat(sprint-1): STORY-1.1 One")
	p.wantDone(p.load(bmadSprints+"/sprint-2.md"), "HEAD", "STORY-1.10")
}

func TestARevertOutweighsOnlyAMarkThatItCouldNotTakeBack(t *testing.T) {
	p := newProject(t)
	plan := p.load("rounds.json")
	p.git("revert", "--no-edit", p.finish(plan, "1"))
	must(plan.Mark(p.repo.Root, "1", true))
	p.wantDone(p.load("rounds.json"), "HEAD", "")

	p.git("add", "rounds.json")
	p.commit("track the plan")
	must(plan.Mark(p.repo.Root, "2", true))
	p.git("add", "rounds.json")
	p.git("revert", "--no-edit", p.finish(plan, "2"))
	p.wantDone(p.load("rounds.json"), "HEAD", "")
	must(plan.Mark(p.repo.Root, "2", true))
	p.wantDone(p.load("rounds.json"), "HEAD", "2")
}

func TestIdentityOutlastsEditsButNotTheNextPlan(t *testing.T) {
	p := newProject(t)
	prd := func(stories ...string) *Plan {
		for i, story := range stories {
			title, criterion, _ := strings.Cut(story, "/")
			stories[i] = fmt.Sprintf(`{"id": "US-%d", "title": %q, "steps": [%q], "passes": false}`, i+1, title, criterion)
		}
		write(t, p.repo.Root, "prd.json", "["+strings.Join(stories, ",")+"]")
		return p.load("prd.json")
	}
	first := prd("Set up/one", "Cart/two")
	p.finish(first, "US-1")
	for _, edited := range [][]string{{"Set up/one", "Basket/2"}, {"Begin/one", "Basket/2"}, {"Begin/one", "Basket/2", "Pay/three"}} {
		if plan := prd(edited...); plan.Identity != first.Identity {
			t.Errorf("%s has another identity", edited)
		} else {
			p.wantDone(plan, "HEAD", "US-1")
		}
	}
	p.wantDone(prd("Another/story", "Basket/2", "Pay/three"), "HEAD", "")

	next := prd("Set up/four", "Search/five")
	if next.Identity == first.Identity {
		t.Error("the next plan has the same identity")
	}
	p.wantDone(next, "HEAD", "")

	// Another clone first sees the plan after an edit.
	if err := os.RemoveAll(p.repo.StoreDir()); err != nil {
		t.Fatal(err)
	}
	p.wantDone(prd("Set up/one", "Trolley/six"), "HEAD", "US-1")
	p.wantDone(prd("Set up/four", "Search/five"), "HEAD", "")
}
