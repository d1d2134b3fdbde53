package compile

import (
	"fmt"
	"strings"
	"time"

	"github.com/howdah-mr/howdah/internal/sql/plan"
)

// Explain describes a program: what each stage waits for, and then its
// operators in the order in which rows pass through them.
func Explain(program *plan.Program) string { return ExplainMeasured(program, nil) }

// ExplainMeasured is [Explain] with the rows that each operator gave and the time that it took
// in all tasks together. measures holds them by stage, with 0 for the fetch.
func ExplainMeasured(program *plan.Program, measures map[int][]plan.Measure) string {
	var e explainer
	e.WriteString("STAGE DEPENDENCIES:\n")
	for _, stage := range program.Stages {
		fmt.Fprintf(&e, "  Stage-%d %s\n", stage.ID, dependencies(stage.Parents))
	}
	if program.Fetch != nil {
		fmt.Fprintf(&e, "  Stage-0 %s\n", dependencies(parents(&plan.Stage{Reduce: program.Fetch})))
	}
	e.WriteString("\nSTAGE PLANS:\n")
	for _, stage := range program.Stages {
		e.heading(stage.ID, measures)
		e.stage(stage)
	}
	if program.Fetch != nil {
		e.heading(0, measures)
		e.pipeline("Fetch", program.Fetch, "Return "+list(program.Fetch.Columns(), columnName))
	}
	return e.String()
}

type explainer struct {
	strings.Builder
	totals    map[[2]int]plan.Measure // of the current stage, by pipeline and depth
	pipelines int                     // of it that have been written
}

func (e *explainer) heading(stage int, measures map[int][]plan.Measure) {
	fmt.Fprintf(e, "  Stage: Stage-%d\n", stage)
	e.totals, e.pipelines = map[[2]int]plan.Measure{}, 0
	for _, m := range measures[stage] {
		at := [2]int{m.Pipeline, m.Depth}
		e.totals[at] = plan.Measure{Rows: e.totals[at].Rows + m.Rows, Time: e.totals[at].Time + m.Time}
	}
}

func dependencies(parents []int) string {
	if len(parents) == 0 {
		return "is a root stage"
	}
	return "depends on stages: " + list(parents, stageName)
}

func stageName(id int) string { return fmt.Sprintf("Stage-%d", id) }

func (e *explainer) stage(stage *plan.Stage) {
	for _, m := range stage.Maps {
		switch {
		case stage.Reduce == nil:
			e.pipeline("Map", m.Root, destination(stage, m.Root))
		case len(stage.Order) > 0:
			e.pipeline("Map", m.Root, describeSort(&plan.Sort{Keys: stage.Order})[0]+", and merge in one reducer")
		case len(m.Keys) == 0:
			e.pipeline("Map", m.Root, "Shuffle to one reducer")
		default:
			e.pipeline("Map", m.Root, "Shuffle by "+list(m.Keys, plan.Brief))
		}
	}
	if stage.Reduce != nil {
		e.pipeline("Reduce", stage.Reduce, destination(stage, stage.Reduce))
	}
}

func destination(stage *plan.Stage, root plan.Node) string {
	switch {
	case len(stage.NextKeys) > 0:
		return "Keep " + list(root.Columns(), columnName) + ", ready to shuffle by " + list(stage.NextKeys, plan.Brief)
	case stage.Files == nil:
		return "Keep " + list(root.Columns(), columnName)
	case len(stage.Files.DynamicKeys) > 0:
		return "Write files, partitioned by " + strings.Join(stage.Files.DynamicKeys, ", ")
	}
	return "Write files"
}

func (e *explainer) pipeline(title string, root plan.Node, sink string) {
	fmt.Fprintf(e, "    %s\n", title)
	e.operator(root, 0)
	e.lines(-1, []string{sink})
	e.pipelines++
}

func (e *explainer) operator(n plan.Node, depth int) {
	if inputs := plan.Inputs(n); len(inputs) > 0 {
		e.operator(inputs[0], depth+1)
	}
	e.lines(depth, describe(n))
}

func (e *explainer) lines(depth int, lines []string) {
	for i, line := range lines {
		if total, measured := e.totals[[2]int{e.pipelines, depth}]; measured && i == 0 {
			line += fmt.Sprintf("  [%s, %s]", count(int(total.Rows), "row"), total.Time.Round(time.Microsecond))
		}
		fmt.Fprintf(e, "      %s\n", line)
	}
}
