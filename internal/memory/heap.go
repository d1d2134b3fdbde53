package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// headroom is the least garbage that is worth a collection. The memory limit still holds.
	headroom = 96 << 20
	// The runtime takes a smaller live heap to be this large.
	leastLiveHeap = 4 << 20
)

// RelaxCollector spares a small heap the many collections that Go's default would
// give it, which are a fifth of a short query's work. It is for commands, not
// libraries, and does nothing if GOGC is set.
func RelaxCollector() {
	if os.Getenv("GOGC") == "" {
		pace(0)
	}
}

// pace sets when the next collection is due, and has itself called again after it.
func pace(live uint64) {
	debug.SetGCPercent(int(max(100, 100*headroom/max(live, leastLiveHeap))))
	runtime.AddCleanup(new(*byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		pace(sample[0].Value.Uint64())
	}, struct{}{})
}
