package proc

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
)

func sessionAttr() *syscall.SysProcAttr {
	// Pdeathsig covers the moment before the watchdog hears of the child.
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM}
}

// strays finds the descendants, even those that left the group or the session.
func (t *tree) strays() []int {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1)
	var pids []int
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil && (t.inSession(pid) || t.marked(pid)) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (t *tree) marked(pid int) bool {
	env, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return err == nil && bytes.Contains(env, []byte(t.mark))
}
