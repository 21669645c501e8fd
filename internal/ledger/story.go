package ledger

import "time"

// Story is the history of one story.
type Story struct {
	ID        string   `json:"id"`
	Title     string   `json:"title"`
	DependsOn []string `json:"dependsOn,omitempty"`
	Digest    string   `json:"digest"` // of its text; an edit starts the count again
	// Fix marks work that Sluice asked for itself, after a red gate or a review.
	Fix bool `json:"fix,omitempty"`
	// Dropped marks a story that the plan no longer has. It stays for its cost.
	Dropped bool `json:"dropped,omitempty"`
	// Status is as the last run left it. Only git can say that a story is done.
	Status Status `json:"status"`
	Commit string `json:"commit,omitempty"`
	// Unverified marks a done story with neither a verification nor a review.
	Unverified bool `json:"unverified,omitempty"`

	Attempts []*Attempt `json:"attempts,omitempty"`
	// Since is the index in Attempts at which the current count starts.
	Since      int    `json:"since,omitempty"`
	Escalation string `json:"escalation,omitempty"` // the log's path
	Analysis   Spend  `json:"analysis,omitzero"`
	Analysing  bool   `json:"analysing,omitempty"` // counts only while it is Running
}

// Status is where a story stands.
type Status string

// The statuses of a story.
const (
	Pending   Status = "pending"
	Running   Status = "running"
	Done      Status = "done"
	Escalated Status = "escalated"
	Blocked   Status = "blocked"
)

// Attempt is one turn of the agent, and what the gates made of it.
type Attempt struct {
	Number  int       `json:"number"` // from 1; one that is not charged leaves its number to the next
	Model   string    `json:"model,omitempty"`
	From    string    `json:"from,omitempty"` // the ref of a person's own fix
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	Stage   Stage     `json:"stage"` // the one it is in, or ended in
	Outcome Outcome   `json:"outcome,omitempty"`
	Error   string    `json:"error,omitempty"` // bounded; it names the whole log

	// Commit holds the attempt's tree, and Ref keeps it. Its diff is Base..Commit.
	Base    string   `json:"base"`
	Commit  string   `json:"commit,omitempty"`
	Ref     string   `json:"ref,omitempty"`
	Changes []string `json:"changes,omitempty"` // such as "M greet.go"; only the first of many

	Worktree string `json:"worktree,omitempty"` // while the agent works
	Log      string `json:"log,omitempty"`      // the agent's output
	Receipt  string `json:"receipt,omitempty"`  // of the full tier
	Approved string `json:"approved,omitempty"` // the tree whose criteria the reviewer found met
	Spend    Spend  `json:"spend,omitzero"`
}

// Outcome is how an attempt ended; "" until it has.
type Outcome string

// The outcomes of an attempt. The first two are charged to the story.
const (
	Passed   Outcome = "passed"
	Failed   Outcome = "failed"
	Conflict Outcome = "conflict" // sound, but not on the tip that others had made meanwhile
	Stopped  Outcome = "stopped"  // the agent was cut short through no fault of the work
)

// Stage is a step of an attempt or of a sprint.
type Stage string

// The stages, in the order of a sprint.
const (
	StagePreflight Stage = "preflight"
	StageImplement Stage = "implement"
	StageGuards    Stage = "guards"
	StageLight     Stage = "light"
	StageVerify    Stage = "verification"
	StageFull      Stage = "full"
	StageCommit    Stage = "commit"
	StageAnalyse   Stage = "analyse"
	StageReview    Stage = "review"
	StageMerge     Stage = "merge"
)

// Current returns the attempts since the count last started.
func (s *Story) Current() []*Attempt { return s.Attempts[min(s.Since, len(s.Attempts)):] }

// Last returns the newest of the current attempts, or nil.
func (s *Story) Last() *Attempt {
	if current := s.Current(); len(current) > 0 {
		return current[len(current)-1]
	}
	return nil
}

// Count returns how many of the current attempts had the given outcome.
func (s *Story) Count(outcome Outcome) int {
	n := 0
	for _, attempt := range s.Current() {
		if attempt.Outcome == outcome {
			n++
		}
	}
	return n
}

// Charged returns the number of attempts that the story has used.
func (s *Story) Charged() int { return s.Count(Failed) + s.Count(Passed) }

// Abandon ends the attempt that is open, if one is, without charging it.
func (s *Story) Abandon() {
	if last := s.Last(); last != nil && last.Outcome == "" {
		last.Outcome = Stopped
	}
}

// Restart gives the story fresh attempts. What it cost so far stays.
func (s *Story) Restart() {
	s.Abandon()
	s.Since, s.Status, s.Commit, s.Escalation, s.Unverified = len(s.Attempts), Pending, "", "", false
}

// Total returns what the story has cost, over all its counts.
func (s *Story) Total() Spend {
	total := s.Analysis
	for _, attempt := range s.Attempts {
		total = total.Add(attempt.Spend)
	}
	return total
}
