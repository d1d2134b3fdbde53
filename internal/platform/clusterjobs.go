package platform

import (
	"context"
	"fmt"

	"github.com/howdah-mr/howdah/internal/conf"
	"github.com/howdah-mr/howdah/internal/history"
	"github.com/howdah-mr/howdah/internal/jobspec"
)

// clusterJobs returns the user's jobs on the cluster that cfg names, or none if it names no cluster.
func clusterJobs(context.Context, *conf.Conf) ([]*jobspec.Status, error) { return nil, nil }

// withClusterJob calls use with a handle on a job of the cluster. An unknown job is [history.ErrNotFound].
func withClusterJob(_ context.Context, _ *conf.Conf, id jobspec.JobID, _ func(jobspec.Handle) error) error {
	return fmt.Errorf("%s: %w", id, history.ErrNotFound)
}
