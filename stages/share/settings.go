package share

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/git"
)

// settings is git's configuration. Whom to trust and what is public are read
// from there alone, since a commit cannot change it.
type settings struct {
	repo   *git.Repo
	values map[string][]string // by key, as git spells it
	trees  []string            // the root of each work tree
}

func readSettings(ctx context.Context, repo *git.Repo) (*settings, error) {
	s := &settings{repo: repo, values: map[string][]string{}, trees: []string{repo.Root}}
	worktrees, err := repo.Run(ctx, "worktree", "list", "--porcelain")
	if err != nil {
		return nil, err
	}
	for line := range strings.SplitSeq(worktrees, "\n") {
		if root, ok := strings.CutPrefix(line, "worktree "); ok {
			s.trees = append(s.trees, root)
		}
	}
	records, err := repo.Paths(ctx, "config", "--list", "--show-origin", "-z")
	if err != nil {
		return nil, err
	}
	for record := range slices.Chunk(records, 2) {
		key, value, _ := strings.Cut(record[len(record)-1], "\n")
		s.values[key] = append(s.values[key], value)
		section, _, _ := strings.Cut(key, ".")
		file, isFile := strings.CutPrefix(record[0], "file:")
		if isFile && slices.Contains([]string{"gpg", "sluice", "include", "includeif"}, section) && s.leadsThroughTree(file) {
			return nil, fault.Usage("%s is set in %s, which the tree being checked can change", key, file).
				WithFix("Remove it there, and set it with `git config`.")
		}
	}
	return s, nil
}

func (s *settings) value(key string) string {
	if all := s.values[key]; len(all) > 0 {
		return all[len(all)-1]
	}
	return ""
}

func (s *settings) remote(asked string) (string, error) {
	var names []string
	for key := range s.values {
		if rest, ok := strings.CutPrefix(key, "remote."); ok && strings.HasSuffix(rest, ".url") {
			names = append(names, strings.TrimSuffix(rest, ".url"))
		}
	}
	slices.Sort(names)
	switch name := cmp.Or(asked, "origin"); {
	case slices.Contains(names, name):
		return name, nil
	case len(names) == 0:
		return "", fault.Usage("the repository has no remote").WithFix("Add one with `git remote add origin URL`.")
	case len(names) == 1 && asked == "":
		return names[0], nil
	default:
		return "", fault.Usage("there is no remote %q", name).WithFix("Give -remote one of: %s.", strings.Join(names, ", "))
	}
}

// signingKey returns the key that signs parcels, as git would take it.
func (s *settings) signingKey() string {
	return cmp.Or(s.value("sluice.signingkey"), s.value("user.signingkey"))
}

func (s *settings) canSign() bool {
	return s.signingKey() != "" || s.value("gpg.ssh.defaultkeycommand") != ""
}

// requireTrust fails unless there is a list of trusted keys, and the tree has
// no say in how a signature is judged.
func (s *settings) requireTrust(ctx context.Context) error {
	const (
		signers = "gpg.ssh.allowedSignersFile"
		program = "gpg.ssh.program"
	)
	if s.value(strings.ToLower(signers)) == "" {
		return fault.Usage("no key is trusted: %s is not set", signers).
			WithFix("List the keys in a file outside the work tree, one `NAME ssh-ed25519 AAAA…` a line, then run `git config %s /PATH/TO/FILE`.", signers)
	}
	for _, key := range []string{signers, "gpg.ssh.revocationFile", program} {
		if value := s.value(strings.ToLower(key)); value == "" || key == program && filepath.Base(value) == value {
			continue
		}
		path, err := s.repo.Run(ctx, "config", "--type=path", key)
		if err != nil {
			return err
		}
		if !filepath.IsAbs(path) || s.leadsThroughTree(path) {
			return fault.Usage("%s is %s, which the tree being checked can change", key, path).
				WithFix("Keep the file outside the work tree, and give its absolute path to `git config %s`.", key)
		}
		if _, err := os.Stat(path); err != nil {
			return fault.Usage("%s: %w", key, err).WithFix("Create the file, or correct its path with `git config %s`.", key)
		}
	}
	return nil
}

// leadsThroughTree reports whether any step of a path, or of a link on its
// way, is an entry of a work tree.
func (s *settings) leadsThroughTree(path string) bool {
	const maxLinks = 40
	here, links := s.repo.Root, 0
	var steps []string
	follow := func(path string) {
		if volume := filepath.VolumeName(path); filepath.IsAbs(path) {
			here, path = volume+string(filepath.Separator), path[len(volume):]
		}
		steps = append(strings.Split(filepath.ToSlash(path), "/"), steps...)
	}
	for follow(path); len(steps) > 0; {
		next := filepath.Join(here, steps[0])
		steps = steps[1:]
		if s.isInTree(next) {
			return true
		}
		if target, err := os.Readlink(next); err != nil {
			here = next
		} else if links++; links <= maxLinks {
			follow(target)
		}
	}
	return false
}

// isInTree compares folders by identity, since a name may have other spellings.
func (s *settings) isInTree(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Lstat(path); err == nil && isFolder(info, s.repo.CommonDir) {
			return false
		}
		parent, err := os.Stat(filepath.Dir(path))
		if err == nil && slices.ContainsFunc(s.trees, func(root string) bool { return isFolder(parent, root) }) {
			return !isFolder(parent, s.repo.CommonDir) // git lists a bare repository among its work trees
		}
	}
	return false
}

func isFolder(info os.FileInfo, dir string) bool {
	other, err := os.Stat(dir)
	return err == nil && os.SameFile(info, other)
}
