package driver

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/howdah-mr/howdah/internal/jobspec"
	"github.com/howdah-mr/howdah/internal/sql/compile"
	"github.com/howdah-mr/howdah/internal/sql/driver/ddl"
	"github.com/howdah-mr/howdah/internal/sql/syntax"
	"github.com/howdah-mr/howdah/internal/vector"
)

// explain shows a statement's tasks. With ANALYZE it also runs the jobs, but publishes nothing.
func (d *driver) explain(ctx context.Context, s *syntax.Explain) error {
	text := "DDL: it runs no job"
	if _, loads := s.Statement.(*syntax.Load); loads {
		text = "Move: it puts the files into the table"
	} else if movesRows(s.Statement) {
		var err error
		if text, err = d.explainQuery(ctx, s.Statement, slices.Contains(s.Options, "analyze")); err != nil {
			return err
		}
	}
	return d.list(ddl.List("explain", strings.Split(strings.TrimRight(text, "\n"), "\n")...))
}

func (d *driver) explainQuery(ctx context.Context, statement syntax.Statement, analyze bool) (string, error) {
	q, err := d.prepare(ctx, statement)
	if err != nil || q == nil {
		return "Nothing to do: IF NOT EXISTS finds that the target exists", err
	}
	if analyze {
		_, err = d.stage(q)
	} else {
		for i, t := range q.targets {
			q.Plan.Outputs[i].Files = t.files(t.dir)
		}
	}
	if err != nil {
		return "", err
	}
	if err := d.compile(ctx, q); err != nil {
		return "", err
	}
	text := strings.TrimRight(compile.Explain(q.program), "\n") + "\n"
	for _, t := range q.targets {
		text += "Move: " + t.describe() + "\n"
	}
	if !analyze {
		return text, nil
	}
	measured, err := d.analyze(ctx, q)
	return text + "\n" + measured, err
}

func (t *target) describe() string {
	switch {
	case t.directory:
		return "overwrite the directory " + t.dir.String()
	case t.create != nil:
		return "create the table " + t.Table.String()
	case t.overwrite:
		return "overwrite in the table " + t.Table.String()
	}
	return "add to the table " + t.Table.String()
}

func (d *driver) analyze(ctx context.Context, q *query) (string, error) {
	run := d.start(q)
	defer run.close()
	if err := run.execute(ctx, nil); err != nil {
		return "", err
	}
	var text strings.Builder
	for _, f := range run.finished {
		s := f.status
		fmt.Fprintf(&text, "%s: %d map(s), %d reducer(s), %d rows read, %d rows out, %d bytes spilled, %s\n", stageName(f.stage.ID), s.Maps.Total, s.Reduces.Total,
			s.Counters.Get(jobspec.MapInputRecords), run.jobs.Size(f.stage.ID).Rows, s.Counters.Get(jobspec.SpilledBytes), s.Finished.Sub(s.Started).Round(10*time.Microsecond))
	}
	if q.program.Fetch == nil {
		return text.String(), nil
	}
	started, rows := time.Now(), 0
	err := run.jobs.Fetch(ctx, q.program.Fetch, func(b *vector.Batch) error {
		rows += b.Rows
		return nil
	})
	fmt.Fprintf(&text, "Fetch: %d rows out, %s\n", rows, time.Since(started).Round(10*time.Microsecond))
	return text.String(), err
}
