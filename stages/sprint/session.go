package sprint

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/workspace"
	"github.com/sluice/sluice/stages/implement"
	"github.com/sluice/sluice/stages/plan"
)

// project is the configuration and the plans, frozen for one invocation.
type project struct {
	repo   *git.Repo
	config *config.Config
	plans  []*plan.Plan
}

func openProject(ctx context.Context, dir, planPath string) (p *project, err error) {
	p = &project{}
	if p.repo, err = git.Open(ctx, dir); err != nil {
		return nil, err
	}
	if p.config, err = config.Load(p.repo.Root); err != nil {
		return nil, err
	}
	p.plans, err = plan.Load(ctx, plan.Options{Dir: dir, Plan: planPath, Config: p.config})
	return p, err
}

// current returns the index of the sprint to work on: the one whose branch the user
// is on, or that the last run did not get to the end of, or else the first with
// work that the base lacks.
func (p *project) current(ctx context.Context) (int, error) {
	if len(p.plans) == 1 {
		return 0, nil
	}
	here, err := p.repo.Branch(ctx)
	if err != nil {
		return 0, err
	}
	for age, record := range ledger.All(p.repo) {
		i := slices.IndexFunc(p.plans, func(plan *plan.Plan) bool { return plan.Identity == record.Plan })
		if i >= 0 && (record.Branch == here || age == 0 && record.Run.State != ledger.Finished) {
			return i, nil
		}
	}
	return plan.Current(ctx, p.repo, p.plans, "HEAD")
}

// find returns the story with the given id and its plan, looking from the
// current sprint on, and then before it.
func (p *project) find(ctx context.Context, id string) (*plan.Plan, *plan.Story, error) {
	first, err := p.current(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, candidate := range slices.Concat(p.plans[first:], p.plans[:first]) {
		if story := candidate.Story(id); story != nil {
			return candidate, story, nil
		}
	}
	var ids []string
	for _, story := range p.plans[first].Stories[:min(len(p.plans[first].Stories), 20)] {
		ids = append(ids, story.ID)
	}
	return nil, nil, fault.Usage("the plan has no story %q", id).WithFix("Give an id such as %s; plan:show lists them all.", strings.Join(ids, ", "))
}

// session is a project with the right to run a sprint in it.
type session struct {
	*project
	lock *ledger.Lock
	pool *workspace.Pool
	logs string // .sluice/logs

	started time.Time
}

func openSession(ctx context.Context, dir, planPath string) (*session, error) {
	p, err := openProject(ctx, dir, planPath)
	if err != nil {
		return nil, err
	}
	s := &session{project: p, started: time.Now()}
	if s.lock, err = ledger.Acquire(ctx, p.repo); err != nil {
		return nil, err
	}
	if err := s.prepare(ctx); err != nil {
		s.lock.Release()
		return nil, err
	}
	return s, nil
}

// prepare saves what a killed run left, and only then clears it away.
func (s *session) prepare(ctx context.Context) (err error) {
	if err := s.repo.RequireIdentity(ctx); err != nil {
		return err
	}
	if s.logs, err = s.repo.ReportDir("logs"); err != nil {
		return err
	}
	s.pool, err = workspace.NewPool(s.repo, workspace.Setup{Command: s.config.Sprint.Setup, Log: filepath.Join(s.logs, "setup.log")})
	if err != nil {
		return err
	}
	for _, record := range ledger.All(s.repo) {
		book, err := s.lock.Open(record.Plan)
		if err == nil {
			err = implement.Salvage(ctx, s.repo, book, s.pool)
		}
		if err != nil {
			return err
		}
	}
	return s.pool.ClearLeftovers()
}

func (s *session) close() error {
	defer s.lock.Release()
	if err := s.pool.Close(); err != nil {
		return errors.Join(errors.New("releasing the worktrees"), err)
	}
	return nil
}
