package compile

import (
	"fmt"
	"strings"

	"github.com/howdah-mr/howdah/internal/sql/plan"
)

// Explain describes a program: what each stage waits for, and then its
// operators in the order in which rows pass through them.
func Explain(program *plan.Program) string {
	var text strings.Builder
	text.WriteString("STAGE DEPENDENCIES:\n")
	for _, stage := range program.Stages {
		fmt.Fprintf(&text, "  Stage-%d %s\n", stage.ID, dependencies(stage.Parents))
	}
	if program.Fetch != nil {
		fmt.Fprintf(&text, "  Stage-0 %s\n", dependencies(parents(&plan.Stage{Reduce: program.Fetch})))
	}
	text.WriteString("\nSTAGE PLANS:\n")
	for _, stage := range program.Stages {
		explainStage(&text, stage)
	}
	if program.Fetch != nil {
		text.WriteString("  Stage: Stage-0\n")
		explainPipeline(&text, "Fetch", program.Fetch, "Return "+list(program.Fetch.Columns(), columnName))
	}
	return text.String()
}

func dependencies(parents []int) string {
	if len(parents) == 0 {
		return "is a root stage"
	}
	return "depends on stages: " + list(parents, stageName)
}

func stageName(id int) string { return fmt.Sprintf("Stage-%d", id) }

func explainStage(text *strings.Builder, stage *plan.Stage) {
	fmt.Fprintf(text, "  Stage: Stage-%d\n", stage.ID)
	for _, m := range stage.Maps {
		switch {
		case stage.Reduce == nil:
			explainPipeline(text, "Map", m.Root, destination(stage, m.Root))
		case len(stage.Order) > 0:
			explainPipeline(text, "Map", m.Root, describeSort(&plan.Sort{Keys: stage.Order})[0]+", and merge in one reducer")
		case len(m.Keys) == 0:
			explainPipeline(text, "Map", m.Root, "Shuffle to one reducer")
		default:
			explainPipeline(text, "Map", m.Root, "Shuffle by "+list(m.Keys, plan.Brief))
		}
	}
	if stage.Reduce != nil {
		explainPipeline(text, "Reduce", stage.Reduce, destination(stage, stage.Reduce))
	}
}

func destination(stage *plan.Stage, root plan.Node) string {
	switch {
	case stage.Files == nil:
		return "Keep " + list(root.Columns(), columnName)
	case len(stage.Files.DynamicKeys) > 0:
		return "Write files, partitioned by " + strings.Join(stage.Files.DynamicKeys, ", ")
	}
	return "Write files"
}

func explainPipeline(text *strings.Builder, title string, root plan.Node, last string) {
	fmt.Fprintf(text, "    %s\n", title)
	var explain func(plan.Node)
	explain = func(n plan.Node) {
		if inputs := plan.Inputs(n); len(inputs) > 0 {
			explain(inputs[0])
		}
		for _, line := range describe(n) {
			fmt.Fprintf(text, "      %s\n", line)
		}
	}
	explain(root)
	fmt.Fprintf(text, "      %s\n", last)
}
