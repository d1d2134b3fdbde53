package job

import "github.com/howdah-mr/howdah/internal/jobspec"

// track returns when the job has ended.
func track(_ *jobspec.Spec, handle jobspec.Handle) { <-handle.Done() }
