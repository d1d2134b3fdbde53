package platform

import (
	"github.com/howdah-mr/howdah/internal/conf"
	"github.com/howdah-mr/howdah/internal/fs"
	"github.com/howdah-mr/howdah/internal/job"
	"github.com/howdah-mr/howdah/internal/task"
)

// NewCluster returns a cluster that can run the given programs here or on YARN. The caller closes it, then files.
func NewCluster(cfg *conf.Conf, files *fs.Resolver, programs task.Programs) *job.Cluster {
	return job.NewCluster(task.NewEnv(cfg, files, programs))
}
