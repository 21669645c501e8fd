package git

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"strings"
)

// FilesAt returns the content that files had in a commit, by their path from the
// root. It leaves out those that the commit lacks, and names with a line break.
func (r *Repo) FilesAt(ctx context.Context, commit string, names []string) (map[string][]byte, error) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.ContainsAny(name, "\r\n") })
	var requests strings.Builder
	for _, name := range names {
		requests.WriteString(commit + ":" + name + "\n")
	}
	out, err := r.Output(ctx, Call{Args: []string{"cat-file", "--batch=%(objectsize)"}, Stdin: strings.NewReader(requests.String())})
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, name := range names {
		var header []byte
		header, out, _ = bytes.Cut(out, []byte("\n"))
		// The header of a file that is missing repeats the request.
		if size, err := strconv.Atoi(string(header)); err == nil && size < len(out) {
			files[name], out = out[:size], out[size+1:]
		}
	}
	return files, nil
}
