package optimize

import "github.com/howdah-mr/howdah/internal/sql/plan"

// dropRenames replaces each column that is only another name for a column with that one. The
// projections that views and subqueries leave behind then pass everything through, and pruning removes them.
func (o *optimizer) dropRenames() {
	original := substitution{}
	unrename := func(assignments []plan.Assignment) []plan.Assignment {
		var kept []plan.Assignment
		seen := columnSet{}
		for _, a := range assignments {
			if ref, ok := a.Expr.(*plan.Ref); ok {
				original[a.Column.ID], a.Column = ref, ref.Column
			}
			if !seen.has(a.Column) {
				seen[a.Column.ID], kept = true, append(kept, a)
			}
		}
		return kept
	}
	o.applySourcesFirst(bottomUp(func(n plan.Node) plan.Node {
		switch n := plan.MapExprs(n, original.apply).(type) {
		case *plan.Project:
			return &plan.Project{Input: n.Input, Outputs: unrename(n.Outputs)}
		case *plan.Aggregate:
			return edit(n, func(c *plan.Aggregate) { c.Keys = unrename(n.Keys) })
		case *plan.Union:
			return mapColumns(n, original.column)
		case *plan.Shared:
			pick := func(id plan.ColumnID) plan.ColumnID { return original.column(plan.Column{ID: id}).ID }
			return edit(n, func(c *plan.Shared) { c.Picks = mapped(n.Picks, pick) })
		default:
			return n
		}
	}))
	for i, result := range o.results {
		o.results[i] = plan.MapExprs(result, original.apply).(*plan.Project)
	}
}
