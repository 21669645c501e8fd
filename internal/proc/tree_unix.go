//go:build unix

package proc

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// tree is a child and all that descends from it.
type tree struct {
	leader int
	mark   string // in the environment of each descendant; "" to spare daemons
}

var (
	processMark = sync.OnceValue(rand.Text)
	treeCount   atomic.Int64
)

func start(cmd *exec.Cmd, spareDaemons bool) (*tree, error) {
	t := &tree{}
	if !spareDaemons {
		// The marks of a Sluice further up stay, so that it finds these too.
		t.mark = fmt.Sprintf("%s-%d.", processMark(), treeCount.Add(1))
		cmd.Env = append(cmd.Env, LineageVar+"="+os.Getenv(LineageVar)+t.mark)
	}
	cmd.SysProcAttr = sessionAttr()
	guard := watchdog()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	t.leader = cmd.Process.Pid
	guard.watch(t.leader)
	return t, nil
}

func (t *tree) askToStop() { _ = syscall.Kill(-t.leader, syscall.SIGTERM) }

func (t *tree) kill() {
	_ = syscall.Kill(-t.leader, syscall.SIGKILL)
	if t.mark == "" {
		return
	}
	// A stray may fork between the search and the signal, so search again.
	killed := map[int]bool{}
	for found := true; found; {
		found = false
		for _, pid := range t.strays() {
			if !killed[pid] {
				killed[pid], found = true, true
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
	}
}

func (t *tree) end() {
	t.kill()
	watchdog().forget(t.leader)
}

func (t *tree) inSession(pid int) bool {
	session, err := unix.Getsid(pid)
	return err == nil && session == t.leader
}

func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
