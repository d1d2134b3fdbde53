package optimize

import (
	"slices"

	"github.com/howdah-mr/howdah/internal/sql/plan"
)

// aggregateEarly groups one side of the join below n before the join as well, if that
// leaves the join so much less to do that it pays. The input of n has been planned.
func (o *optimizer) aggregateEarly(n *plan.Aggregate) plan.Node {
	join, ok := n.Input.(*plan.Join)
	arguments := plan.Exprs(&plan.Aggregate{Calls: n.Calls})
	if !ok || len(join.Keys) == 0 || !every(n.Calls, splittable) || !every(arguments, o.harmless) || o.volatileNode(n) || o.volatileNode(join) {
		return n
	}
	sides := []*plan.Node{&join.Left, &join.Right}
	for i, side := range sides {
		own := setOf((*side).Columns())
		if !every(arguments, own.covers) || !o.mayGroup(join, i == 0, n.Calls) {
			continue
		}
		keys := keep(plan.Refs(slices.Concat(joinConjuncts(join), plan.Expressions(n.Keys))...), own.has)
		if !o.paysToGroup(n, join, *side, keys) {
			continue
		}
		lower := &plan.Aggregate{Input: *side, Keys: plan.PassThrough(keys)}
		upper := &plan.Aggregate{Keys: n.Keys}
		results := o.splitCalls(n.Calls, lower, upper)
		inputs := []plan.Node{join.Left, join.Right}
		inputs[i] = o.aggregateEarly(lower)
		o.estimate(inputs[i])
		rejoined := &plan.Join{Kind: join.Kind, Left: inputs[0], Right: inputs[1], Condition: plan.And(joinConjuncts(join)...)}
		if rejoined.Kind == plan.JoinRight {
			rejoined = mirror(rejoined)
		}
		upper.Input = o.orderJoins(rejoined)
		return &plan.Project{Input: upper, Outputs: results.define(n.Columns())}
	}
	return n
}

// mayGroup reports whether calls, whose arguments come from one side of join, can be computed in part on that side.
func (o *optimizer) mayGroup(join *plan.Join, left bool, calls []plan.AggregateCall) bool {
	switch join.Kind {
	case plan.JoinInner:
		return true
	case plan.JoinLeft, plan.JoinRight:
		// The rows that pad the other side must count for nothing.
		return left == (join.Kind == plan.JoinLeft) || every(calls, func(c plan.AggregateCall) bool {
			nullMakers := columnSet{}
			for _, arg := range c.Args {
				o.addNullMakers(nullMakers, arg)
			}
			return len(nullMakers) > 0
		})
	}
	return false
}

func (o *optimizer) paysToGroup(n *plan.Aggregate, join *plan.Join, side plan.Node, keys []plan.Column) bool {
	input := o.estimate(side)
	rows, groups := input.rows, input.groups(plan.Reads(keys))
	upperKeys := keyColumns(n)
	perRow := costOfProbe(join.RightRows) + costOfGroupedRow(o.estimate(n).rows) + 2*costOfRow(upperKeys)
	if side == join.Right || join.Kind == plan.JoinRight {
		perRow += costOfBuild
	}
	if side == join.Left && join.Kind != plan.JoinLeft { // key filters drop the other rows in either plan
		rows, groups = rows*join.Selectivity, groups*join.Selectivity
	}
	early := rows*(costOfGroupedRow(groups)+costOfRow(keys)) + groups*(2*costOfShuffle+perRow) + 2*costOfJob
	return early*1.25 < rows*perRow // a margin for the error in groups
}
