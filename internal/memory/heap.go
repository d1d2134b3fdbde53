package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// headroom is the least garbage that is worth a collection. The memory limit still holds.
	headroom = 96 << 20
	// A process that holds less than smallHeap, and takes longer than leisurely to make smallHeadroom
	// of garbage, gets only that: collecting so seldom costs less than touching fresh pages.
	smallHeap     = 8 << 20
	smallHeadroom = 16 << 20
	leisurely     = 40 * time.Millisecond
	// The runtime takes a smaller live heap to be this large.
	leastLiveHeap = 4 << 20
)

// RelaxCollector spares a small heap the many collections that Go's default would
// give it, which are a fifth of a short query's work, and has a large one reuse
// its garbage sooner. It is for commands, not libraries, and does nothing if GOGC is set.
func RelaxCollector() {
	if os.Getenv("GOGC") == "" {
		pace(0, headroom)
		time.AfterFunc(2*leisurely, func() {
			if read("/gc/heap/allocs:bytes") < 2*smallHeadroom {
				debug.SetGCPercent(percent(0, smallHeadroom))
			}
		})
	}
}

// pace sets when the next collection is due, and has itself called again after it.
func pace(live, room uint64) {
	debug.SetGCPercent(percent(live, room))
	started := time.Now()
	runtime.AddCleanup(new(*byte), func(struct{}) {
		// A collection costs by the memory that holds pointers, and rows hold none.
		live, next := read("/gc/heap/live:bytes"), max(headroom, read("/gc/scan/heap:bytes"))
		if live < smallHeap && time.Since(started) > leisurely*time.Duration(room/smallHeadroom) {
			next = smallHeadroom
		}
		pace(live, next)
	}, struct{}{})
}

func percent(live, room uint64) int { return int(100 * max(room, live/4) / max(live, leastLiveHeap)) }

func read(metric string) uint64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
