package optimize

import (
	"github.com/howdah-mr/howdah/internal/sql/plan"
)

// limitSorts tells a sort below a limit how few rows are needed.
func limitSorts(n plan.Node) plan.Node {
	if limit, ok := n.(*plan.Limit); ok {
		if rows := limit.Offset + limit.Count; limit.Count > 0 && rows > 0 && !limit.PerTask {
			return withInput(limit, firstRows(limit.Input, rows))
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
