package mapreduce

import "github.com/howdah-mr/howdah/internal/platform"

// A binary that also runs queries calls hive.Init in place of [Init], and its containers need these programs too.
var _ = platform.Offer(definedPrograms)
