package sprint

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/stages/implement"
)

// setAsideOtherLogs moves the logs of other plans that bear the names that this
// one will use, as when the next plan overwrites prd.json, to their own folders.
func (r *run) setAsideOtherLogs(ours implement.Logs) error {
	wanted := map[string]bool{ours.Sprint: true}
	for _, story := range r.plan.Stories {
		wanted[ours.Escalation(story.ID)] = true
	}
	for _, other := range ledger.All(r.repo) {
		if other.Plan == r.plan.Identity {
			continue
		}
		book, err := r.lock.Open(other.Plan)
		if err != nil {
			return err
		}
		dir := filepath.Join(r.logsOf("", other.Number, other.Plan).Detail, "until-"+other.Run.Started.Format("20060102T150405"))
		moved := false
		setAside := func(path *string, inTheWay bool) {
			if *path == "" || !inTheWay {
				return
			}
			aside := filepath.Join(dir, filepath.Base(*path))
			if failure := errors.Join(os.MkdirAll(dir, 0o777), os.Rename(*path, aside)); !errors.Is(failure, fs.ErrNotExist) {
				err = errors.Join(err, failure)
			}
			*path, moved = aside, true
		}
		book.Draft(func(record *ledger.Record) {
			for _, story := range record.Stories {
				setAside(&story.Escalation, wanted[story.Escalation] || wanted[record.Log])
			}
			setAside(&record.Log, wanted[record.Log])
		})
		if moved && err == nil {
			err = book.Update(func(*ledger.Record) {})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
