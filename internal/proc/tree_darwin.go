package proc

import (
	"bytes"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func sessionAttr() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// strays finds the descendants, even those that left the group or the session.
func (t *tree) strays() []int {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	var pids []int
	for i := range all {
		if pid := int(all[i].Proc.P_pid); t.inSession(pid) || t.marked(pid) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (t *tree) marked(pid int) bool {
	argsAndEnv, err := unix.SysctlRaw("kern.procargs2", pid)
	return err == nil && bytes.Contains(argsAndEnv, []byte(t.mark))
}
