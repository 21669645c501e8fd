//go:build unix

package proc

import (
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
)

// watchdogScript keeps a list of process groups, and ends those still on it
// when its input closes, which is when Sluice is gone. SIGTERM comes first so
// that git removes its lock files. $1 is the mark of Sluice's descendants.
const watchdogScript = `
groups=
while read -r change group; do
	case $change in
	+) groups="$groups -$group " ;;
	-) groups="${groups%% -$group *}${groups#* -$group }" ;;
	esac
done
[ -n "$groups" ] || exit 0
signal() { kill -s "$1" -- $groups $(grep -l "$2" /proc/[0-9]*/environ | cut -d/ -f3); }
signal TERM "$1"
sleep 1
signal KILL "$1"
`

// guard is the line to a process that ends Sluice's children after a SIGKILL,
// which Sluice cannot handle itself.
type guard struct{ orders io.Writer }

var watchdog = sync.OnceValue(func() guard {
	cmd := exec.Command("/bin/sh", "-c", watchdogScript, "sluice-watchdog", processMark()) // it must outlive us
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	orders, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return guard{io.Discard}
	}
	return guard{orders}
})

func (g guard) watch(group int)  { _, _ = fmt.Fprintln(g.orders, "+", group) }
func (g guard) forget(group int) { _, _ = fmt.Fprintln(g.orders, "-", group) }
