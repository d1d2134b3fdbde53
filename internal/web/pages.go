package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/howdah-mr/howdah/internal/history"
	"github.com/howdah-mr/howdah/internal/jobspec"
)

// pageRows is how many rows of a table one page shows.
const pageRows = 100

func commas[T int | int64](n T) string { return humanize.Comma(int64(n)) }

// A pager places the rows shown within a longer table.
type pager struct {
	Base               string // the page's address, ready for one more parameter
	First, Last, Total int    // counting from 1
	Previous, Next     int    // where the neighbouring pages start; -1 if there is none
}

func paginate[T any](r *http.Request, base string, rows []T) ([]T, pager) {
	from, _ := strconv.Atoi(r.FormValue("from"))
	from = min(max(from, 0), len(rows))
	to := min(from+pageRows, len(rows))
	p := pager{Base: base, First: from + 1, Last: to, Total: len(rows), Previous: -1, Next: -1}
	if from > 0 {
		p.Previous = max(from-pageRows, 0)
	}
	if to < len(rows) {
		p.Next = to
	}
	return rows[from:to], p
}

// A run is a row of the list: a job of its own, or the jobs of one query.
type run struct {
	Jobs []*history.Record // newest first
}

// runsOf groups records by query, keeping their order.
func runsOf(records []*history.Record) []*run {
	var runs []*run
	queries := map[string]*run{}
	for _, r := range records {
		if r.Stage != nil && queries[r.Stage.QueryID] != nil {
			queries[r.Stage.QueryID].Jobs = append(queries[r.Stage.QueryID].Jobs, r)
			continue
		}
		runs = append(runs, &run{[]*history.Record{r}})
		if r.Stage != nil {
			queries[r.Stage.QueryID] = runs[len(runs)-1]
		}
	}
	return runs
}

// First returns the job that started first.
func (r *run) First() *history.Record { return r.Jobs[len(r.Jobs)-1] }

// State returns the state among the jobs that matters most.
func (r *run) State() jobspec.State {
	for _, state := range []jobspec.State{jobspec.Running, jobspec.Prep, jobspec.Failed, jobspec.Killed} {
		if slices.ContainsFunc(r.Jobs, func(j *history.Record) bool { return j.State == state }) {
			return state
		}
	}
	return jobspec.Succeeded
}

// Elapsed returns the time from the first start to the last end.
func (r *run) Elapsed() time.Duration {
	var end time.Time
	if r.State().Done() {
		end = slices.MaxFunc(r.Jobs, func(a, b *history.Record) int { return a.Finished.Compare(b.Finished) }).Finished
	}
	return jobspec.Elapsed(r.First().Started, end)
}

// Tasks sums up the maps and reducers of all the jobs.
func (r *run) Tasks() (sum jobspec.Phase) {
	for _, j := range r.Jobs {
		for _, p := range []jobspec.Phase{j.Maps, j.Reduces} {
			sum.Total, sum.Done, sum.Progress = sum.Total+p.Total, sum.Done+p.Done, sum.Progress+p.Progress*float64(p.Total)
		}
	}
	sum.Progress /= float64(max(sum.Total, 1))
	return sum
}

func (s *site) listPage(r *http.Request) (page, error) {
	records, err := s.source.List(r.Context(), true)
	var body struct {
		Running, Finished []*run
		Pager             pager
	}
	for _, run := range runsOf(records) {
		if run.State().Done() {
			body.Finished = append(body.Finished, run)
		} else {
			body.Running = append(body.Running, run)
		}
	}
	body.Finished, body.Pager = paginate(r, "./?", body.Finished)
	return page{Title: "Queries and jobs", Live: true, Body: body}, err
}

func (s *site) queryPage(r *http.Request) (page, error) {
	id := r.FormValue("id")
	records, err := s.source.List(r.Context(), true)
	if err != nil {
		return page{}, err
	}
	query := &run{slices.DeleteFunc(slices.Clone(records), func(r *history.Record) bool { return r.Stage == nil || r.Stage.QueryID != id })}
	if len(query.Jobs) == 0 {
		return page{}, fmt.Errorf("query %q: %w", id, history.ErrNotFound)
	}
	first, err := s.source.Get(r.Context(), query.First().ID)
	if err != nil {
		return page{}, err
	}
	stages := slices.Clone(query.Jobs)
	slices.Reverse(stages)
	// Between two stages nothing is running, and yet the query is.
	recent := time.Since(query.Jobs[0].Finished) < 5*time.Second
	return page{Title: "Query " + id, Live: !query.State().Done() || recent, Body: struct {
		Run    *run
		Stage  *jobspec.Stage
		Stages []*history.Record
		Graph  graph
	}{query, first.Stage, stages, newGraph(stages)}}, nil
}

// An attemptRow is an attempt with the counters that explain its time.
type attemptRow struct {
	*jobspec.Attempt
	In, Out int64
}

// attemptRows puts first what a reader looks for: failures, then what runs, then the slowest.
func attemptRows(attempts []jobspec.Attempt) []attemptRow {
	rows := make([]attemptRow, len(attempts))
	for i := range attempts {
		a := &attempts[i]
		rows[i] = attemptRow{a, a.Counters.Get(jobspec.MapInputRecords), a.Counters.Get(jobspec.MapOutputRecords)}
		if a.ID.Kind == jobspec.Reduce {
			rows[i].In, rows[i].Out = a.Counters.Get(jobspec.ReduceInputRecords), a.Counters.Get(jobspec.ReduceOutputRecords)
		}
	}
	rank := map[jobspec.State]int{jobspec.Failed: -2, jobspec.Running: -1}
	slices.SortStableFunc(rows, func(a, b attemptRow) int {
		return cmp.Or(cmp.Compare(rank[a.State], rank[b.State]), cmp.Compare(b.Elapsed(), a.Elapsed()))
	})
	return rows
}

func (s *site) jobPage(r *http.Request) (page, error) {
	id, err := jobspec.ParseJobID(r.FormValue("id"))
	if err != nil {
		return page{}, fmt.Errorf("%w: %w", history.ErrNotFound, err)
	}
	job, err := s.source.Get(r.Context(), id)
	if err != nil {
		return page{}, err
	}
	rows, place := paginate(r, "job?id="+string(id)+"&", attemptRows(job.Attempts))
	return page{Title: job.Name, Live: !job.State.Done(), Body: struct {
		*history.Record
		Timeline timeline
		Rows     []attemptRow
		Pager    pager
	}{job, newTimeline(job), rows, place}}, nil
}

func (s *site) attemptPage(r *http.Request) (page, error) {
	id, err := jobspec.ParseAttemptID(r.FormValue("id"))
	if err != nil {
		return page{}, fmt.Errorf("%w: %w", history.ErrNotFound, err)
	}
	job, err := s.source.Get(r.Context(), id.Job)
	if err != nil {
		return page{}, err
	}
	attempt := job.Attempt(id)
	if attempt == nil {
		return page{}, fmt.Errorf("%s: %w", id, history.ErrNotFound)
	}
	return page{Title: id.String(), Live: !attempt.State.Done(), Body: struct {
		*jobspec.Attempt
		Job *history.Record
	}{attempt, job}}, nil
}
