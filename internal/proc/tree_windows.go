package proc

import (
	"os"
	"os/exec"
)

// tree is the child alone: Windows is not a supported platform.
type tree struct{ leader *os.Process }

func start(cmd *exec.Cmd, _ bool) (*tree, error) {
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &tree{cmd.Process}, nil
}

func (t *tree) askToStop() { t.kill() }
func (t *tree) kill()      { _ = t.leader.Kill() }
func (t *tree) end()       {}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
