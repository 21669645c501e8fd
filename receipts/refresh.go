package receipts

import (
	"context"
	"fmt"
	"path"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// inChunks calls work on parts of items, on all processors.
func inChunks[T any](ctx context.Context, items []T, work func([]T) error) error {
	const size = 512
	if len(items) <= size {
		return work(items)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for chunk := range slices.Chunk(items, size) {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return work(chunk)
		})
	}
	return group.Wait()
}

// refresh brings each file's digest up to date.
func (t *Tree) refresh(ctx context.Context) error {
	if err := inChunks(ctx, t.files, t.refreshFiles); err != nil {
		return err
	}
	// A link may lead to other files, so links come last.
	for i := range t.files {
		if file := &t.files[i]; file.link {
			digest, err := t.hashLink(file.Path)
			if err != nil {
				return err
			}
			file.Digest = digest
		}
	}
	return nil
}

func (t *Tree) refreshFiles(files []File) error {
	for len(files) > 0 {
		dir, _ := path.Split(files[0].Path)
		folder := openFolderAt(t.abs(dir))
		for ; len(files) > 0; files = files[1:] {
			fileDir, name := path.Split(files[0].Path)
			if fileDir != dir {
				break
			}
			if err := t.refreshFile(&files[0], folder.lstat(name)); err != nil {
				folder.close()
				return fmt.Errorf("reading %s: %w", files[0].Path, err)
			}
		}
		folder.close()
	}
	return nil
}

func (t *Tree) refreshFile(file *File, now status) (err error) {
	file.link = now.kind == kindLink
	if file.settled && file.stamp == now.stamp {
		return nil
	}
	file.stamp, file.settled, file.Digest = now.stamp, now.settledBy(t.taken), Digest{}
	if now.regular() {
		file.Digest, err = hashFile(t.abs(file.Path), now.kind)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unsaved = true
	if quietAt := time.Unix(0, min(now.changed, time.Now().UnixNano())).Add(now.tick()); !file.settled && quietAt.After(t.quietAt) {
		t.quietAt = quietAt
	}
	return err
}
