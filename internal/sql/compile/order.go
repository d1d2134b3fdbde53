package compile

import (
	"math"
	"slices"

	"github.com/howdah-mr/howdah/internal/sql/exec/eval"
	"github.com/howdah-mr/howdah/internal/sql/plan"
)

func (c *compiler) sort(n *plan.Sort) *flow {
	f := c.compile(n.Input, false)
	switch {
	case f.single, n.PerTask && f.isDistributed():
	case n.PerTask:
		// Hive spreads these rows at random. Going by the keys is as even, and repeatable.
		f = c.distribute(f, plan.SortExprs(n.Keys), c.defaultBucketVersion())
	case n.Limit > 0:
		f = c.shuffle(f.then(perTask(*n)), nil)
	default:
		f = c.shuffle(f, nil)
		f.stage.Order = n.Keys
		return f
	}
	return f.then(n)
}

func perTask(n plan.Sort) *plan.Sort {
	n.PerTask = true
	return &n
}

func (c *compiler) limit(n *plan.Limit) *flow {
	if n.PerTask {
		return c.compile(n.Input, true).then(n)
	}
	f := c.compile(totallyOrdered(n.Input), true)
	if !f.single {
		if n.Count != plan.NoLimit && n.Count <= math.MaxInt64-n.Offset {
			f.then(&plan.Limit{Count: n.Offset + n.Count, PerTask: true})
		}
		f = c.shuffle(f, nil)
	}
	return f.then(n)
}

// totallyOrdered turns a SORT BY into an ORDER BY, since under a LIMIT Hive gives the top rows of all.
func totallyOrdered(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Project:
		return plan.MapInputs(n, totallyOrdered)
	case *plan.Sort:
		total := *n
		total.PerTask = false
		return &total
	}
	return n
}

func (c *compiler) window(n *plan.Window, seen bool) *flow {
	order := slices.Concat(c.ascending(n.PartitionBy), n.OrderBy)
	f := c.group(c.compile(n.Input, len(n.OrderBy) == 0 && (seen || slices.ContainsFunc(n.Calls, c.heedsOrder))), n.PartitionBy)
	if len(order) > 0 && (f.stage == nil || !isSortedBy(f.stage.Reduce, order)) {
		f.then(&plan.Sort{Keys: order, PerTask: true})
	}
	return f.then(n)
}

// heedsOrder reports whether a call may depend on the order of the rows in a partition.
func (c *compiler) heedsOrder(call plan.WindowCall) bool {
	resolved, err := c.Functions.ResolveAggregate(c.Env, call.Name, eval.Args(call.Args))
	return err != nil || resolved.OrderSensitive || !call.Frame.Start.Unbounded || !call.Frame.End.Unbounded
}

// isSortedBy reports whether an earlier window's sort has left the rows of pipeline in order.
func isSortedBy(pipeline plan.Node, order []plan.SortKey) bool {
	switch n := pipeline.(type) {
	case *plan.Window, *plan.Project, *plan.Filter:
		return isSortedBy(plan.Inputs(n)[0], order)
	case *plan.Sort:
		return !n.IfSmall && len(order) <= len(n.Keys) && slices.EqualFunc(order, n.Keys[:len(order)], func(a, b plan.SortKey) bool {
			return plan.Equal(a.Expr, b.Expr) && a.Descending == b.Descending && a.NullsFirst == b.NullsFirst
		})
	}
	return false
}
