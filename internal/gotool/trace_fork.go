package gotool

import "os"

// Fork returns a tracer for one run of a binary that t is linked into. Its
// traces go under dir, apart from those of any other run.
func (t *Tracer) Fork(dir string) (*Tracer, error) {
	fork := &Tracer{dir: dir}
	return fork, os.Mkdir(fork.logs(), 0o700)
}
