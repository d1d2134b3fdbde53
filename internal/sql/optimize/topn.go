package optimize

import (
	"github.com/howdah-mr/howdah/internal/sql/plan"
)

// limitSorts tells a sort below a limit, and a window below a filter on its rank, how few rows are needed.
func limitSorts(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Limit:
		if rows := n.Offset + n.Count; n.Count > 0 && rows > 0 && !n.PerTask {
			return withInput(n, firstRows(n.Input, rows))
		}
	case *plan.Filter:
		if window, ok := n.Input.(*plan.Window); ok && every(window.Calls, looksOnlyBack) {
			return withInput(n, edit(window, func(c *plan.Window) { c.RankLimit = rankLimit(window, n.Condition) }))
		}
	}
	return n
}

// firstRows returns a node that starts with the same rows as n.
func firstRows(n plan.Node, rows int64) plan.Node {
	switch n := n.(type) {
	case *plan.Project:
		return withInput(n, firstRows(n.Input, rows))
	case *plan.Sort:
		return edit(n, func(c *plan.Sort) { c.Limit = rows })
	}
	return n
}

func looksOnlyBack(call plan.WindowCall) bool {
	return call.Name == "row_number" || call.Name == "rank" || call.Name == "dense_rank"
}

// rankLimit returns the greatest rank that condition lets through, or 0 if it sets no bound.
func rankLimit(window *plan.Window, condition plan.Expr) int64 {
	for _, c := range plan.Conjuncts(condition) {
		test := callOf(c, "=", "<", "<=")
		if test == nil {
			continue
		}
		bound, ok := test.Args[1].(*plan.Literal)
		if !ok || bound.Value.Null || !bound.Type.IsInteger() {
			continue
		}
		limit := bound.Value.Int
		if test.Name == "<" {
			limit--
		}
		for _, call := range window.Calls {
			// A dense rank bounds the rank only when it is 1.
			if plan.Equal(test.Args[0], call.Column.Ref()) && (call.Name != "dense_rank" || limit == 1) {
				return max(limit, 0)
			}
		}
	}
	return 0
}
