package agent

// Ending says how a request ended.
type Ending string

// After these endings, the tree is to be judged.
const (
	Finished   Ending = "finished"
	Failed     Ending = "failed" // a non-zero exit
	TimedOut   Ending = "timeout"
	Idle       Ending = "idle"        // silent for too long
	OverBudget Ending = "over-budget" // stopped because the money ran out
)

// These endings come with an error. They are no fault of the work, and should
// cost no attempt.
const (
	SetupFault  Ending = "setup"      // a missing program, a bad key, an unknown model
	RateLimited Ending = "rate-limit" // still limited after [MaxWait]
	Interrupted Ending = "interrupted"
)

// Result is what came of a request.
type Result struct {
	Text  string // the agent's final message; at most its last MiB
	Model string // as the agent reported it, else as configured; may be ""
	Usage
	Ending   Ending
	ExitCode int    // 0 unless the agent exited with another
	Detail   string // for any ending but Finished, a line that explains it
}

// Usage is what an agent consumed.
type Usage struct {
	Tokens  Tokens   `json:"tokens"`
	CostUSD *float64 `json:"costUsd"` // nil where the agent did not say
}

// Tokens counts a model's tokens, the same way for every agent.
type Tokens struct {
	Input  int64 `json:"input"`  // the cached ones included
	Cached int64 `json:"cached"` // the part of Input that was read from a cache
	Output int64 `json:"output"` // reasoning included
}

// Add returns the sum of two usages. Its cost is the sum of those that are
// known, and unknown only if both are.
func (u Usage) Add(v Usage) Usage {
	sum := Usage{Tokens: Tokens{
		Input:  u.Tokens.Input + v.Tokens.Input,
		Cached: u.Tokens.Cached + v.Tokens.Cached,
		Output: u.Tokens.Output + v.Tokens.Output,
	}}
	if u.CostUSD != nil || v.CostUSD != nil {
		cost := u.KnownUSD() + v.KnownUSD()
		sum.CostUSD = &cost
	}
	return sum
}

// KnownUSD returns the cost, or 0 where it is unknown.
func (u Usage) KnownUSD() float64 {
	if u.CostUSD == nil {
		return 0
	}
	return *u.CostUSD
}
