package receipts

import (
	"sync"
	"time"
)

// hashCache remembers the digests of files beyond the listing, by absolute path.
type hashCache struct {
	mu      sync.Mutex
	files   map[string]File
	used    map[string]bool
	learned bool
	lent    map[string]File // by another work tree; kept only once asked for
}

func newHashCache(files []File) *hashCache {
	c := &hashCache{files: make(map[string]File, len(files)), used: map[string]bool{}}
	for _, file := range files {
		c.files[file.Path] = file
	}
	return c
}

// hash returns the digest of the regular file whose status is st.
func (c *hashCache) hash(abs string, st status) (Digest, error) {
	c.mu.Lock()
	if file, ok := c.lent[abs]; ok && !c.used[abs] {
		c.files[abs], c.learned = file, true
	}
	known := c.files[abs]
	c.used[abs] = true
	c.mu.Unlock()
	if known.stamp == st.stamp {
		return known.Digest, nil
	}
	settled := st.settledBy(time.Now())
	digest, err := hashFile(abs, st.kind)
	if err == nil && settled {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.files[abs], c.learned = File{Path: abs, Digest: digest, stamp: st.stamp}, true
	}
	return digest, err
}

// takeLearned reports whether anything was hashed since it was last called.
func (c *hashCache) takeLearned() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	learned := c.learned
	c.learned = false
	return learned
}

// worthKeeping drops what was not asked for, once there is a lot of that.
func (c *hashCache) worthKeeping() []File {
	const spare = 50_000
	c.mu.Lock()
	defer c.mu.Unlock()
	var kept []File
	for abs, file := range c.files {
		if c.used[abs] || len(c.files) < len(c.used)+spare {
			kept = append(kept, file)
		}
	}
	return kept
}
