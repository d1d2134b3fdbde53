package optimize

import "github.com/howdah-mr/howdah/internal/sql/plan"

func keyColumns(n *plan.Aggregate) []plan.Column { return n.Columns()[:len(n.Keys)] }

// ignoresDuplicates reports whether repeating a row leaves the result of call as it is.
func ignoresDuplicates(call plan.AggregateCall) bool {
	return call.Name == "min" || call.Name == "max" || call.Name == "collect_set"
}

// orEmptyResult returns result, the value of the named aggregate for a group, or
// where the group is missing, what the aggregate gives for no rows.
func orEmptyResult(name string, result plan.Expr) plan.Expr {
	switch name {
	case "count", "regr_count", "approx_distinct", "collect_list", "collect_set":
		return coalesce(result, &plan.Literal{Type: result.ResultType()}) // zero, or an empty array
	}
	return result
}

// splittable reports whether call can be computed from its results over parts of its rows.
func splittable(call plan.AggregateCall) bool {
	return !call.Distinct && (call.Name == "sum" || call.Name == "count" || call.Name == "min" || call.Name == "max")
}

// splitCalls computes splittable calls in two steps, adding one to lower and one to upper,
// whose groups are unions of lower's. It returns their results in terms of upper's columns.
func (o *optimizer) splitCalls(calls []plan.AggregateCall, lower, upper *plan.Aggregate) substitution {
	results := substitution{}
	for _, call := range calls {
		part := call
		part.Column = o.fresh(call.Column)
		combine := call.Name
		if combine == "count" {
			combine = "sum"
		}
		whole := o.aggregate(combine, part.Column.Ref())
		lower.Calls, upper.Calls = append(lower.Calls, part), append(upper.Calls, whole)
		results[call.Column.ID] = orEmptyResult(call.Name, plan.Cast(whole.Column.Ref(), call.Column.Type))
	}
	return results
}
