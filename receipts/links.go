package receipts

import (
	"os"
	"path/filepath"
	"strings"
)

// hashLink covers where a link points and what a check would find there.
func (t *Tree) hashLink(name string) (Digest, error) {
	link := t.abs(name)
	text, _ := os.Readlink(link)
	target, err := filepath.EvalSymlinks(link)
	if err != nil || IsSystemPath(target) || isWithin(link, target) {
		return Sum("link", text), nil //nolint:nilerr // it dangles or loops
	}
	var content Digest
	if dir := t.Name(target); t.HasFolder(dir) {
		content = t.DigestOf(func(f File) bool { return !f.link && strings.HasPrefix(f.Path, dir+"/") })
	} else {
		found := finder{tree: t}
		if err := found.addAll(target, "."); err != nil {
			return Digest{}, err
		}
		content = Key(found.Inputs)
	}
	return Sum("link", text, content.String()), nil
}

// IsSystemPath reports whether abs is part of the running machine, and so no input.
func IsSystemPath(abs string) bool {
	abs = strings.TrimPrefix(abs, "/private") // where macOS keeps /tmp and /etc
	return strings.Count(abs, "/") <= 1 || isWithin(abs, "/dev") || isWithin(abs, "/proc") || isWithin(abs, "/sys")
}

func isWithin(abs, dir string) bool {
	rest, ok := strings.CutPrefix(abs, dir)
	return ok && (rest == "" || rest[0] == filepath.Separator)
}
