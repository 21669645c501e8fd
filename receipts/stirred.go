package receipts

import "time"

// StirredFolders returns the folders, ignored ones too, that were there before
// a moment and have gained or lost an entry since.
func (t *Tree) StirredFolders(moment time.Time) (names []string) {
	visit := func(dir string) bool {
		if abs := t.abs(dir); stat(abs).changed >= moment.UnixNano() && Born(abs).Before(moment) {
			names = append(names, dir)
		}
		return true
	}
	_ = walk(t.abs("."), ".", visit, func(_, _ string) error { return nil })
	return names
}
