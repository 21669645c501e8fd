package agent

import "time"

// Role is what an agent is asked to do. It decides what the agent may touch.
type Role string

// The roles.
const (
	Implement Role = "implement" // edits, and runs the project's checks
	Plan      Role = "plan"      // edits, to write a plan
	Review    Role = "review"    // only reads
	Analyse   Role = "analyse"   // only reads
)

// edits is false for an unknown role too, so that a slip grants nothing.
func (r Role) edits() bool { return r == Implement || r == Plan }

// Request is one job for an agent.
type Request struct {
	Role    Role
	Story   string // the story's id, if there is one
	Attempt int    // from 1; it selects the model
	Dir     string // where the agent works
	Prompt  string
	// Commands are the shell commands that the agent may run in a role that
	// edits: the project's checks and the story's verification.
	Commands []string
	// BudgetUSD is the money that is left; 0 for no limit.
	BudgetUSD float64
	// Log is a file that the agent's output is appended to; "" for none.
	Log string
	// Progress, if set, hears of events one at a time, and not after Run returns.
	Progress func(Event)
}

// EventKind says what an [Event] tells of.
type EventKind string

// The kinds of event.
const (
	Working EventKind = "working" // the agent said or did something
	Spent   EventKind = "spent"   // the usage rose
	Waiting EventKind = "waiting" // a rate limit is being waited out: always show this
	Warning EventKind = "warning" // something that the user should mend: always show this
)

// Event is news from a running agent.
type Event struct {
	Kind  EventKind
	Text  string        // one short line of plain text; "" for Spent
	Wait  time.Duration // for Waiting
	Usage Usage         // of the whole request so far
}
