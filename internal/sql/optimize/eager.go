package optimize

import (
	"slices"

	"github.com/howdah-mr/howdah/internal/sql/plan"
)

// aggregateEarly does part of the grouping of n further down, if that leaves the operators between so
// much less to do that it pays, and otherwise returns n itself. The input of n has been planned.
func (o *optimizer) aggregateEarly(n *plan.Aggregate) *plan.Aggregate {
	if o.volatileNode(n) || o.volatileNode(n.Input) || !every(n.Calls, o.splittable) {
		return n
	}
	switch input := n.Input.(type) {
	case *plan.Project:
		merged := withInput(plan.MapExprs(n, definitions(input.Outputs).apply), input.Input).(*plan.Aggregate)
		if !is[*plan.Project](input.Input) {
			if early := o.aggregateEarly(merged); early != merged {
				return early
			}
		}
	case *plan.Join:
		return o.aggregateBelowJoin(n, input)
	case *plan.Union:
		return o.aggregateBelowUnion(n, input)
	case *plan.Expand:
		return o.aggregateInLevels(n, input)
	}
	return n
}

func (o *optimizer) aggregateBelowJoin(n *plan.Aggregate, join *plan.Join) *plan.Aggregate {
	arguments := callInputs(n.Calls)
	if len(join.Keys) == 0 || !every(arguments, o.harmless) {
		return n
	}
	for i, side := range []plan.Node{join.Left, join.Right} {
		own := setOf(side.Columns())
		padded := join.Kind == plan.JoinLeft && i == 1 || join.Kind == plan.JoinRight && i == 0
		if join.Kind != plan.JoinInner && join.Kind != plan.JoinLeft && join.Kind != plan.JoinRight ||
			!every(arguments, own.covers) || padded && !every(n.Calls, o.skipsPadding) {
			continue
		}
		keys := keep(plan.Refs(slices.Concat(joinConjuncts(join), plan.Expressions(n.Keys))...), own.has)
		if !o.paysToGroup(n, join, side, keys) {
			continue
		}
		partial, final := o.split(n.Calls)
		if padded {
			for j, call := range final {
				final[j].Filter = plan.Predicate("isnotnull", call.Args[0])
			}
		}
		inputs := []plan.Node{join.Left, join.Right}
		inputs[i] = o.aggregateEarly(&plan.Aggregate{Input: side, Keys: plan.PassThrough(keys), Calls: partial})
		rejoined := edit(join, func(c *plan.Join) { c.Left, c.Right = o.asPlanned(inputs[0]), o.asPlanned(inputs[1]) })
		return &plan.Aggregate{Input: o.orderJoins(rejoined), Keys: n.Keys, Calls: final}
	}
	return n
}

// skipsPadding reports whether a row of NULLs counts for nothing in call.
func (o *optimizer) skipsPadding(call plan.AggregateCall) bool {
	nullMakers := columnSet{}
	for _, arg := range call.Args {
		o.addNullMakers(nullMakers, arg)
	}
	return len(nullMakers) > 0
}

func (o *optimizer) paysToGroup(n *plan.Aggregate, join *plan.Join, side plan.Node, keys []plan.Column) bool {
	input := o.estimate(side)
	rows, groups := input.rows, input.groups(plan.Reads(keys))
	perRow := costOfProbe(join.RightRows) + costOfGroupedRow(o.estimate(n).rows) + 2*costOfRow(keyColumns(n))
	if side == join.Right || join.Kind == plan.JoinRight {
		perRow += costOfBuild
	}
	if side == join.Left && join.Kind != plan.JoinLeft { // key filters drop the other rows in either plan
		rows, groups = rows*join.Selectivity, groups*join.Selectivity
	}
	early := rows*(costOfGroupedRow(groups)+costOfRow(keys)) + groups*(2*costOfShuffle+perRow) + 2*costOfJob
	return early*1.25 < rows*perRow // a margin for the error in groups
}

// aggregateBelowUnion groups each input on its own. That gains nothing unless one can then be grouped earlier still.
func (o *optimizer) aggregateBelowUnion(n *plan.Aggregate, union *plan.Union) *plan.Aggregate {
	partial, final := o.split(n.Calls)
	model := &plan.Aggregate{Keys: n.Keys, Calls: partial}
	grouped, gains := &plan.Union{Out: model.Columns()}, false
	for i, input := range union.Inputs {
		own := mapColumns(plan.MapExprs(model, renaming(union.Out, union.Sources[i]).apply), o.fresh)
		lower := withInput(own, input).(*plan.Aggregate)
		early := o.aggregateEarly(lower)
		gains = gains || early != lower
		grouped.Inputs, grouped.Sources = append(grouped.Inputs, early), append(grouped.Sources, early.Columns())
	}
	if !gains {
		return n
	}
	return &plan.Aggregate{Input: grouped, Keys: plan.PassThrough(keyColumns(n)), Calls: final}
}
