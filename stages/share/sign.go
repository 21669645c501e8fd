package share

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/proc"
)

const signingFix = "Run `git config user.signingKey ~/.ssh/id_ed25519`, or set sluice.signingKey if that is a GnuPG key. " +
	"A key with a passphrase must be in ssh-agent."

func errNoKey() error { return fault.Usage("there is no key to sign with").WithFix(signingFix) }

// aside keeps the objects of a git command out of the repository.
func (x *exchange) aside() []string { return []string{"GIT_OBJECT_DIRECTORY=" + x.scratch} }

// sign returns the text of a signed commit that holds only message.
func (x *exchange) sign(ctx context.Context, message string, when time.Time) (string, error) {
	if !x.settings.canSign() {
		return "", errNoKey()
	}
	tree, err := x.git(ctx, x.aside(), "", "mktree")
	if err != nil {
		return "", err
	}
	commit, err := x.git(ctx, append(x.aside(), identity(when)...), message+"\n",
		"-c", "gpg.format=ssh", "-c", "i18n.commitEncoding=UTF-8", "commit-tree", "-S"+x.settings.signingKey(), tree)
	if exit, ok := errors.AsType[*proc.ExitError](err); ok {
		return "", fault.Usage("git could not sign: %s", exit.Stderr).WithFix(signingFix)
	} else if err != nil {
		return "", err
	}
	text, err := x.git(ctx, x.aside(), "", "cat-file", "commit", commit)
	return text + "\n", err
}

// verify gives a flaw to each parcel that no trusted key has signed, and
// returns the signers of the others.
func (x *exchange) verify(ctx context.Context, parcels []*parcel) (map[*parcel]string, error) {
	parcels = slices.DeleteFunc(slices.Clone(parcels), func(p *parcel) bool { return p.flaw != nil })
	batches := slices.Collect(slices.Chunk(parcels, len(parcels)/runtime.GOMAXPROCS(0)+1))
	verdicts := make([][]string, len(batches))
	group, ctx := errgroup.WithContext(ctx)
	for i, batch := range batches {
		group.Go(func() (err error) {
			verdicts[i], err = x.judge(ctx, batch)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	signers := map[*parcel]string{}
	for i, verdict := range slices.Concat(verdicts...) {
		switch p, fields := parcels[i], strings.SplitN(verdict+"  ", " ", 3); fields[0] {
		case "G":
			signers[p] = strings.TrimSpace(fields[2])
		case "U":
			p.flaw = untrustedError(fields[1])
		default:
			p.flaw = errors.New("its signature does not hold: it was changed after signing, or its key is revoked or expired")
		}
	}
	return signers, nil
}

// judge returns git's word on each signature: a letter, the key and its principal.
func (x *exchange) judge(ctx context.Context, parcels []*parcel) ([]string, error) {
	dir, err := os.MkdirTemp(x.scratch, "parcels-")
	if err != nil {
		return nil, err
	}
	args := []string{"hash-object", "-w", "-t", "commit", "--no-filters", "--"}
	for _, p := range parcels {
		file := filepath.Join(dir, p.blob)
		if err := os.WriteFile(file, []byte(p.text), 0o600); err != nil {
			return nil, err
		}
		args = append(args, file)
	}
	commits, err := x.git(ctx, x.aside(), "", args...)
	if err != nil {
		return nil, err
	}
	out, err := x.git(ctx, x.aside(), commits+"\n", "log", "--stdin", "--no-walk", "--no-show-signature", "--no-notes",
		"--no-mailmap", "--no-decorate", "--encoding=none", "--format=%H %G? %GF %GS")
	if err != nil {
		return nil, fault.Broke("verifying signatures: %w", err).WithFix("It takes git 2.34 and ssh-keygen from OpenSSH 8.8, or newer.")
	}
	byCommit := map[string]string{}
	for line := range strings.SplitSeq(out, "\n") {
		commit, verdict, _ := strings.Cut(line, " ")
		byCommit[commit] = verdict
	}
	var verdicts []string
	for commit := range strings.SplitSeq(commits, "\n") {
		verdicts = append(verdicts, byCommit[commit])
	}
	return verdicts, nil
}

// untrustedError is the fingerprint of a key that is not among the allowed signers.
type untrustedError string

func (e untrustedError) Error() string { return fmt.Sprintf("its key %s is not trusted", string(e)) }
