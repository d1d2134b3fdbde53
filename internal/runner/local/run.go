package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/howdah-mr/howdah/internal/jobspec"
	"github.com/howdah-mr/howdah/internal/schedule"
	"github.com/howdah-mr/howdah/internal/shuffle"
	"github.com/howdah-mr/howdah/internal/task"
)

const (
	tickEvery = 250 * time.Millisecond
	// grace is how long a job that has ended waits for attempts to stop. A goroutine cannot be killed, only left behind.
	grace = 3 * time.Second
)

var (
	thisProcess = schedule.Worker{ID: "local", Host: "localhost"}
	errKilled   = errors.New("the job was killed")
)

// A run is one job under way.
type run struct {
	job  *task.Job
	done chan struct{}
	// wake tells the job's goroutine that the scheduler is done, or that the last attempt has since returned.
	wake chan struct{}

	mu         sync.Mutex
	scheduler  *schedule.Scheduler
	active     map[jobspec.AttemptID]attempt // those that the scheduler counts as running
	goroutines int                           // those, and the ones still stopping
	outputs    []*shuffle.Output             // of each map's chosen attempt
	final      *jobspec.Status
}

type attempt struct {
	*task.Context
	cancel context.CancelFunc
}

func start(job *task.Job) *run {
	r := &run{
		job: job, done: make(chan struct{}), wake: make(chan struct{}, 1),
		scheduler: schedule.New(time.Now(), job.Spec, schedule.NewPolicy(job.Conf, true)),
		active:    map[jobspec.AttemptID]attempt{},
		outputs:   make([]*shuffle.Output, len(job.Spec.Splits)),
	}
	r.update(func(time.Time) {})
	go r.supervise()
	return r
}

// update tells the scheduler of an event, then stops and starts attempts as it decides.
func (r *run) update(event func(now time.Time)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now()
	event(now)
	for _, id := range r.scheduler.TakeKills() {
		r.retire(id)
	}
	for len(r.active) < r.job.Cores.Size() {
		id, ok := r.scheduler.Assign(now, thisProcess)
		if !ok {
			break
		}
		r.launch(id)
	}
	if r.scheduler.Done() {
		select {
		case r.wake <- struct{}{}:
		default:
		}
	}
}

func (r *run) retire(id jobspec.AttemptID) {
	if a, ok := r.active[id]; ok {
		a.cancel()
		delete(r.active, id)
	}
}

func (r *run) launch(id jobspec.AttemptID) {
	ctx, cancel := context.WithCancel(context.Background())
	t := r.job.NewAttempt(ctx, id, shuffle.Local(r.outputs, id.Index))
	r.active[id] = attempt{t, cancel}
	r.goroutines++
	go func() {
		outcome := t.Run()
		r.update(func(now time.Time) {
			r.goroutines--
			r.retire(id)
			chosen := r.scheduler.Finish(now, outcome)
			if t.Output != nil && chosen {
				r.outputs[id.Index] = t.Output
			} else if t.Output != nil {
				t.Output.Discard()
			}
		})
	}()
}

func (r *run) collectReports(now time.Time) {
	for id, a := range r.active {
		r.scheduler.Report(now, id, a.Report())
	}
}

// supervise keeps time for the scheduler, then ends the job.
func (r *run) supervise() {
	ticker := time.NewTicker(tickEvery)
	defer ticker.Stop()
	for running := true; running; {
		select {
		case <-ticker.C:
			r.update(func(now time.Time) {
				r.collectReports(now)
				r.scheduler.Tick(now)
			})
		case <-r.wake:
			running = false
		}
	}
	if r.awaitAttempts(time.After(grace)) {
		r.finish(r.job.Close())
		close(r.done)
		return
	}
	r.finish(nil)
	close(r.done)
	r.awaitAttempts(nil)
	_ = errors.Join(r.job.Close(), r.job.Committer.Cleanup()) // nobody is left to tell
}

// awaitAttempts reports whether every attempt returned before the deadline.
func (r *run) awaitAttempts(deadline <-chan time.Time) bool {
	for {
		r.mu.Lock()
		left := r.goroutines
		r.mu.Unlock()
		if left == 0 {
			return true
		}
		select {
		case <-r.wake:
		case <-deadline:
			return false
		}
	}
}

// finish commits the job if it and the closing of its program succeeded, cleans up, and sets the final status.
func (r *run) finish(err error) {
	r.mu.Lock()
	status := r.scheduler.Status()
	r.mu.Unlock()
	if status.State == jobspec.Succeeded {
		if err == nil {
			err = r.job.Committer.Commit(status.Results)
		}
		if err != nil {
			status.State, status.Failure, status.Results = jobspec.Failed, jobspec.NewFailure(err), nil
		}
	}
	_ = r.job.Committer.Cleanup() // hidden leftovers change no outcome
	os.RemoveAll(r.job.FilesDir)
	status.Finished = time.Now()
	r.mu.Lock()
	r.final, r.outputs = status, nil
	r.mu.Unlock()
}

func (r *run) Done() <-chan struct{} { return r.done }

func (r *run) Status(context.Context) (*jobspec.Status, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.final != nil {
		return r.final, nil
	}
	r.collectReports(time.Now())
	status := r.scheduler.Status()
	// The scheduler's verdict is not the job's until the output is committed or removed.
	status.State, status.Failure, status.Results, status.Finished = jobspec.Running, nil, nil, time.Time{}
	return status, nil
}

func (r *run) Kill(context.Context) error {
	r.update(func(now time.Time) {
		r.collectReports(now)
		r.scheduler.Kill(now, errKilled)
	})
	return nil
}

func (r *run) KillAttempt(_ context.Context, id jobspec.AttemptID, fail bool) (err error) {
	r.update(func(now time.Time) {
		r.collectReports(now)
		if !r.scheduler.KillAttempt(now, id, fail, "stopped on request") {
			err = fmt.Errorf("%s is not running", id)
		}
	})
	return err
}
