package format

import (
	"sync"
	"sync/atomic"
)

// maxFooterBytes bounds the memory of [Footers]. A query of more files has about one split for each, and little to gain.
const maxFooterBytes = 8 << 20

// Footers holds the decoded footers of files that one query opens several times: to plan, and for each split.
// The zero value is ready, nil keeps nothing, and it is safe for concurrent use.
type Footers struct {
	mu      sync.Mutex
	entries map[footerKey]*footerEntry
	size    atomic.Int64
}

type footerKey struct {
	path string
	size int64
}

type footerEntry struct {
	sync.Mutex
	footer any // each format has its own type
}

// Footer returns what decode makes of the file that req names, which nobody may change afterwards.
func Footer[T interface{ Size() int64 }](req *Request, decode func() (T, error)) (T, error) {
	entry := req.Footers.entry(footerKey{req.Path, req.File.Size()})
	entry.Lock()
	defer entry.Unlock()
	if footer, ok := entry.footer.(T); ok {
		return footer, nil
	}
	footer, err := decode()
	if err == nil && req.Footers != nil {
		entry.footer = footer
		req.Footers.size.Add(footer.Size())
	}
	return footer, err
}

func (f *Footers) entry(key footerKey) *footerEntry {
	if f == nil {
		return &footerEntry{}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.entries[key] == nil {
		if f.entries == nil || f.size.Load() > maxFooterBytes {
			f.size.Store(0)
			f.entries = map[footerKey]*footerEntry{}
		}
		f.entries[key] = &footerEntry{}
	}
	return f.entries[key]
}
