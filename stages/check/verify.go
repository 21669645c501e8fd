package check

import (
	"context"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/proc"
	"github.com/sluice/sluice/receipts"
)

const verifyTimeout = 30 * time.Minute

// Verify runs the verification commands of a story or a sprint, in order. Its
// receipt holds for this content and this text. A command that names tests and
// runs none fails.
func Verify(ctx context.Context, o Options, text string, commands []string) (*Result, error) {
	p, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	defer p.close()
	if strings.TrimSpace(strings.Join(commands, "")) == "" {
		return nil, ErrNoChecks
	}
	j := p.newJob(config.Check{
		ID: "verification", Run: strings.Join(commands, "\n"), Dir: ".", Timeout: verifyTimeout, Reuse: true,
	}, receipts.Verify)
	j.scope = append([]string{text}, commands...)
	j.work = func(ctx context.Context, out *output) error {
		defer j.sightGo(ctx)
		for _, command := range commands {
			if err := j.verify(ctx, out, command); err != nil {
				return err
			}
		}
		return nil
	}
	j.prepare(ctx, p.tree)
	jobs := []*job{j}
	result, err := p.run(ctx, receipts.Verify, jobs)
	if err != nil {
		return nil, err
	}
	p.record(ctx, receipts.Subject{Tree: p.tree, Digest: j.key()}, jobs, result)
	return result, nil
}

func (j *job) verify(ctx context.Context, out *output, command string) error {
	calls, _ := proc.Calls(command)
	count := newTestCount(command, calls)
	out.watch = count.read
	if err := j.shell(ctx, out, ".", command, count.goFlags()...); err != nil {
		return err
	}
	if err := count.check(); err != nil {
		out.reproduce(".", command)
		return err
	}
	return nil
}
