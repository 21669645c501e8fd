// Package meter stands between a sprint and its agents. Every call goes on the
// plan's record as its cost becomes known, and all calls draw on one budget.
package meter

import (
	"context"
	"errors"
	"sync"

	"github.com/sluice/sluice/internal/agent"
	"github.com/sluice/sluice/internal/ledger"
)

// ErrSpent reports that a call was not made, since the budget is used up.
var ErrSpent = errors.New("the budget is used up")

// Meter is safe for concurrent use.
type Meter struct {
	book      *ledger.Book
	budgetUSD float64
	priorUSD  float64
	notice    func(story, text string)

	empty context.Context // done once the money has run out
	drain context.CancelFunc
	blind sync.Once
}

// New returns a meter for a budget, 0 for none, of which priorUSD went before
// the record began. It tells notice of what the user should see at once.
func New(book *ledger.Book, budgetUSD, priorUSD float64, notice func(story, text string)) *Meter {
	m := &Meter{book: book, budgetUSD: budgetUSD, priorUSD: priorUSD, notice: notice}
	m.empty, m.drain = context.WithCancel(context.Background())
	return m
}

// Left returns the money that is left, 0 for no limit, or [ErrSpent].
func (m *Meter) Left() (float64, error) {
	if m.budgetUSD == 0 {
		return 0, nil
	}
	left := m.budgetUSD - m.priorUSD
	m.book.View(func(r *ledger.Record) { left -= r.Total().USD })
	if left < 1e-9 {
		return 0, ErrSpent
	}
	return left, nil
}

// Run is [agent.Agent.Run], with the cost added to account, which is a part of
// the record. When the money runs out, every call under way ends as OverBudget.
func (m *Meter) Run(ctx context.Context, a *agent.Agent, req agent.Request, account *ledger.Spend) (agent.Result, error) {
	var err error
	if req.BudgetUSD, err = m.Left(); err != nil {
		return agent.Result{}, err
	}
	call, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(m.empty, cancel)()

	before := *account
	charge := func(usage agent.Usage) error {
		err := m.book.Update(func(*ledger.Record) { *account = before.Add(Spend(usage)) })
		if _, spent := m.Left(); spent != nil {
			m.drain()
		}
		return err
	}
	req.Progress = func(event agent.Event) {
		switch event.Kind {
		case agent.Spent:
			_ = charge(event.Usage) // the last charge repeats it, and is checked
		case agent.Waiting, agent.Warning:
			m.notice(req.Story, event.Text)
		case agent.Working:
		}
	}
	result, err := a.Run(call, req)
	if result.Ending == agent.Interrupted && ctx.Err() == nil {
		result.Ending, result.Detail, err = agent.OverBudget, "the agent was stopped when the budget ran out", nil
	}
	if err == nil && m.budgetUSD > 0 && result.CostUSD == nil {
		m.blind.Do(func() { m.notice("", a.Name()+" reports no cost, so the budget cannot limit it; max_attempts does") })
	}
	if err != nil && result.Usage == (agent.Usage{}) {
		return result, err
	}
	return result, errors.Join(err, charge(result.Usage))
}

// Spend returns the usage of one call as the ledger keeps it.
func Spend(usage agent.Usage) ledger.Spend {
	spend := ledger.Spend{USD: usage.KnownUSD(), InputTokens: usage.Tokens.Input, OutputTokens: usage.Tokens.Output, Priced: 1}
	if usage.CostUSD == nil {
		spend.Priced, spend.Unpriced = 0, 1
	}
	return spend
}
