package shuffle

import "github.com/howdah-mr/howdah/internal/cores"

// aheadBlocks is how many blocks a merge and its reader pass between them.
const aheadBlocks = 4

// A readAhead runs a merger on its own goroutine.
type readAhead struct {
	full    chan []byte // closed at the end, after err is set
	empty   chan []byte
	quit    chan struct{}
	current []byte
	err     error
}

func startReadAhead(src *merger) *readAhead {
	r := &readAhead{
		full:  make(chan []byte, aheadBlocks),
		empty: make(chan []byte, aheadBlocks),
		quit:  make(chan struct{}),
	}
	for range aheadBlocks {
		r.empty <- make([]byte, 0, src.blockSize)
	}
	go func() {
		defer close(r.full)
		r.err = cores.Guard(func() error { return r.produce(src) })
	}()
	return r
}

func (r *readAhead) produce(src *merger) error {
	for {
		select {
		case <-r.quit:
			return nil
		case block := <-r.empty:
			block, err := src.fill(block[:0])
			if err != nil || len(block) == 0 {
				return err
			}
			r.full <- block
		}
	}
}

func (r *readAhead) next() ([]byte, error) {
	if r.current != nil {
		r.empty <- r.current
	}
	if r.current = <-r.full; r.current == nil {
		return nil, r.err
	}
	return r.current, nil
}

// stop returns once the goroutine has ended.
func (r *readAhead) stop() {
	close(r.quit)
	for range r.full {
	}
}
