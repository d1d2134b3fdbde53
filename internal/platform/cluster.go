package platform

import (
	"context"
	"fmt"
	"os"

	"github.com/howdah-mr/howdah/internal/conf"
	"github.com/howdah-mr/howdah/internal/fs"
	"github.com/howdah-mr/howdah/internal/job"
	"github.com/howdah-mr/howdah/internal/jobspec"
	"github.com/howdah-mr/howdah/internal/runner/yarn"
	"github.com/howdah-mr/howdah/internal/task"
)

// NewCluster returns a cluster that can run the given programs here or on YARN. The caller closes it, then files.
func NewCluster(cfg *conf.Conf, files *fs.Resolver, programs task.Programs) *job.Cluster {
	return job.NewCluster(task.NewEnv(cfg, files, programs), job.Provider{
		Framework: yarn.Framework,
		Connect: func(_ context.Context, env task.Env, cfg *conf.Conf) (job.Runner, error) {
			return yarn.New(cfg, env.FS)
		},
	})
}

// ServeIfContainer returns at once, unless YARN started this process as a master or a worker.
// Then it plays that part with the given programs, and exits.
func ServeIfContainer(programs func() task.Programs) {
	if !yarn.InContainer() {
		return
	}
	if err := yarn.Serve(yarn.Platform{Programs: programs(), NewResolver: NewResolver}); err != nil {
		fmt.Fprintln(os.Stderr, "howdah:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// connectYARN returns a runner whose connections last until ctx ends.
func connectYARN(ctx context.Context, cfg *conf.Conf) (*yarn.Runner, error) {
	files := NewResolver(cfg)
	runner, err := yarn.New(cfg, files)
	if err == nil {
		context.AfterFunc(ctx, func() { _, _ = runner.Close(), files.Close() }) // they only looked
	}
	return runner, err
}

// ClusterJobs lists the user's jobs on YARN: those that run, and those that ended last.
func ClusterJobs(ctx context.Context, cfg *conf.Conf) ([]*jobspec.Status, error) {
	runner, err := connectYARN(ctx, cfg)
	if err != nil {
		return nil, err
	}
	return runner.Jobs(ctx)
}

// AttachJob returns a handle on one of the user's jobs on YARN. It serves until ctx ends.
func AttachJob(ctx context.Context, cfg *conf.Conf, id jobspec.JobID) (jobspec.Handle, error) {
	runner, err := connectYARN(ctx, cfg)
	if err != nil {
		return nil, err
	}
	return runner.Attach(ctx, id)
}
