// Package share exchanges passes through a git remote, and promises that a
// pulled pass counts only on the word of a key that the receiver trusts, and
// that a pushed one tells the remote's readers nothing private.
//
// Each push adds one parcel to the ref [Ref]: the passes that are new on this
// machine, and the revocations of those that have failed here. A parcel is
// signed by itself, so nobody vouches for what others pushed. Passes from
// which something private could be guessed lie in its sealed part, which only
// the signing key opens.
package share

import (
	"context"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/sluice/sluice/internal/git"
	"github.com/sluice/sluice/internal/phrase"
	"github.com/sluice/sluice/receipts"
)

// Options says what to exchange passes with. The zero value is the current
// repository and its usual remote.
type Options struct {
	Dir    string // any folder of the work tree
	Remote string // "" for origin, or the only remote
}

// exchange is one push or pull.
type exchange struct {
	repo     *git.Repo
	store    *receipts.Store
	settings *settings
	remote   string
	scratch  string // a temporary folder
	lock     *flock.Flock
	began    time.Time
	sealer   func() (*sealer, error) // asks the key at most once, and only if need be
}

func begin(ctx context.Context, o Options) (x *exchange, err error) {
	x = &exchange{began: time.Now()}
	if x.repo, err = git.Open(ctx, o.Dir); err != nil {
		return nil, err
	}
	x.store = receipts.Open(x.repo)
	x.sealer = sync.OnceValues(func() (*sealer, error) { return x.newSealer(ctx) })
	if x.settings, err = readSettings(ctx, x.repo); err != nil {
		return nil, err
	}
	if x.remote, err = x.settings.remote(o.Remote); err != nil {
		return nil, err
	}
	// Work trees share the store and the fetched ref, so they take turns.
	if err := os.MkdirAll(x.repo.StoreDir(), 0o777); err != nil {
		return nil, err
	}
	x.lock = flock.New(x.repo.StoreDir("share.lock"))
	if _, err := x.lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, err
	}
	if x.scratch, err = os.MkdirTemp("", "sluice-share-"); err != nil {
		x.end()
		return nil, err
	}
	return x, nil
}

func (x *exchange) end() {
	_ = os.RemoveAll(x.scratch)
	_ = x.lock.Close()
}

// git runs git with input, and returns its output less the last newline.
func (x *exchange) git(ctx context.Context, env []string, input string, args ...string) (string, error) {
	out, err := x.repo.Output(ctx, git.Call{Args: args, Env: append(env, "GIT_NO_REPLACE_OBJECTS=1"), Stdin: strings.NewReader(input)})
	return strings.TrimSuffix(string(out), "\n"), err
}

func passes(n int) string { return phrase.Count(n, "pass") }

func listSome(names []string) string { return phrase.Abridge(names, ", ", 8) }
