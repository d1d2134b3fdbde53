package optimize

import "github.com/howdah-mr/howdah/internal/sql/plan"

// inlineShared gives a reader its own copy of a shared source when it is the only one, or when the
// source is a mere scan: reading a table again, with the reader's filters, costs less than storing its rows.
func (o *optimizer) inlineShared() {
	readers := map[*plan.SharedSource]int{}
	o.walk(func(n plan.Node) {
		if shared, ok := n.(*plan.Shared); ok {
			readers[shared.Source]++
		}
	})
	if len(readers) == 0 {
		return
	}
	o.applySourcesFirst(bottomUp(func(n plan.Node) plan.Node {
		shared, ok := n.(*plan.Shared)
		if !ok || readers[shared.Source] > 1 && !o.mereScan(shared.Source.Root) {
			return n
		}
		root, renamed := o.clone(shared.Source.Root)
		project := &plan.Project{Input: root}
		for i, id := range shared.Picks {
			project.Outputs = append(project.Outputs, plan.Assignment{Column: shared.Out[i], Expr: renamed[id]})
		}
		return project
	}))
}

func (o *optimizer) mereScan(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Filter:
		return !o.volatile(n.Condition) && o.mereScan(n.Input)
	case *plan.Project:
		return every(n.Outputs, func(a plan.Assignment) bool { return !isCall(a.Expr) }) && o.mereScan(n.Input)
	}
	return is[*plan.Scan](n)
}
