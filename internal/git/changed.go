package git

import "context"

// Changed returns the tracked paths that may differ between the commit base
// and the work tree, whose HEAD is head. A renamed file is under both names.
// It asks git status, since git diff writes the index.
func (r *Repo) Changed(ctx context.Context, base, head string) ([]string, error) {
	paths, err := r.Paths(ctx, "status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=none")
	if err != nil {
		return nil, err
	}
	for i, record := range paths {
		paths[i] = record[len("XY "):]
	}
	if base == head {
		return paths, nil
	}
	committed, err := r.Paths(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", base, head)
	return append(paths, committed...), err
}
