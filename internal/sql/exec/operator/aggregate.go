package operator

import (
	"slices"

	"github.com/howdah-mr/howdah/internal/sql/exec/eval"
	"github.com/howdah-mr/howdah/internal/sql/function"
	"github.com/howdah-mr/howdah/internal/sql/plan"
	"github.com/howdah-mr/howdah/internal/vector"
)

const (
	// A partial aggregate starts over at this many groups, before its table outgrows the cache.
	maxPartialGroups = 1 << 18
	// It stops grouping altogether if by then it has kept more than this share of its rows.
	maxPartialYield = 0.75
	// On clustered input it starts over much sooner.
	minClusteredGroups = 1 << 11
)

// aggregate evaluates keys and arguments, and feeds them to its groups.
type aggregate struct {
	phase  plan.Phase
	inputs *eval.Program // the keys, then the states or the arguments of the unfiltered calls
	calls  []aggregateCall
	groups *groups
	picker *Picker
	next   Push

	seen     int  // rows since a partial aggregate last started over
	separate bool // it has given up, and makes each row a group
	chosen   []int32
}

type aggregateCall struct {
	start, end int             // its arguments among the inputs
	filter     *eval.Predicate // if not nil, args evaluates them instead, for the rows that pass
	args       *eval.Subset
}

func newAggregate(env *Env, n *plan.Aggregate, wanted []plan.Column, next Push) (Operator, []plan.Column, error) {
	isWanted := eval.PositionsOf(wanted)
	calls := slices.DeleteFunc(slices.Clone(n.Calls), func(c plan.AggregateCall) bool { _, ok := isWanted[c.Column.ID]; return !ok })
	functions, labels := make([]*function.Aggregate, len(calls)), make([]string, len(calls))
	exprs := plan.Expressions(n.Keys)
	var filtered []plan.Expr
	a := &aggregate{phase: n.Phase, calls: make([]aggregateCall, len(calls)), next: next}
	var err error
	for i := range calls {
		call := &calls[i]
		if functions[i], err = env.Functions.ResolveAggregate(env.Env, call.Name, eval.Args(call.Args)); err != nil {
			return nil, nil, err
		}
		labels[i] = plan.Brief(&plan.Call{Name: call.Name, Args: call.Args})
		call.Args = eval.Conform(call.Args, functions[i].Params)
		if n.Phase == plan.PhaseFinal {
			state := plan.Column{ID: call.Column.ID, Name: call.Column.Name, Type: functions[i].State}
			call.Args, call.Filter = []plan.Expr{state.Ref()}, nil
		}
		if call.Filter != nil {
			filtered = append(append(filtered, call.Filter), call.Args...)
			continue
		}
		a.calls[i] = aggregateCall{start: len(exprs), end: len(exprs) + len(call.Args)}
		exprs = append(exprs, call.Args...)
	}
	input := plan.Refs(slices.Concat(exprs, filtered)...)
	if err := a.compile(env, eval.PositionsOf(input), exprs, calls); err != nil {
		return nil, nil, err
	}
	a.groups = newGroups(env, plan.ResultTypes(exprs[:len(n.Keys)]), functions, labels)
	a.picker, err = NewPicker(eval.PositionsOf((&plan.Aggregate{Keys: n.Keys, Calls: calls}).Columns()), wanted)
	return a, input, err
}

func (a *aggregate) compile(env *Env, input eval.Positions, exprs []plan.Expr, calls []plan.AggregateCall) (err error) {
	for i, call := range calls {
		if call.Filter == nil {
			continue
		}
		if a.calls[i].filter, err = env.Predicate(input, call.Filter); err != nil {
			return err
		}
		if a.calls[i].args, err = env.Subset(input, call.Args...); err != nil {
			return err
		}
	}
	a.inputs, err = env.Compile(input, exprs...)
	return err
}

func (a *aggregate) Push(b *vector.Batch) error {
	inputs, err := a.inputs.Run(b)
	if err != nil {
		return err
	}
	if a.phase == plan.PhaseFinal {
		return a.groups.merge(&vector.Batch{Columns: inputs, Rows: b.Rows})
	}
	keys := inputs[:len(a.groups.keyTypes)]
	var ids []int32
	before := a.groups.count()
	if a.separate {
		ids = a.groups.separate(b.Rows)
	} else {
		ids = a.groups.find(keys, b.Rows)
	}
	for i, call := range a.calls {
		if call.filter == nil {
			a.groups.states[i].Update(ids, inputs[call.start:call.end], b.Rows)
		} else if err := a.updateFiltered(a.groups.states[i], call, b, ids); err != nil {
			return err
		}
	}
	switch {
	case a.phase == plan.PhaseComplete:
		return a.groups.spillIfFull()
	case a.separate:
		return a.groups.drain(keys, b.Rows, asStates, a.emit)
	}
	return a.restartIfDue(b.Rows, a.isClustered(ids, before))
}

func (a *aggregate) updateFiltered(state function.Accumulator, call aggregateCall, b *vector.Batch, ids []int32) error {
	rows, err := call.filter.Select(b)
	if err != nil || len(rows) == 0 {
		return err
	}
	args, err := call.args.Run(b, rows)
	if err != nil {
		return err
	}
	if ids != nil {
		a.chosen = vector.Pick(a.chosen, ids, rows)
		ids = a.chosen
	}
	state.Update(ids, args, len(rows))
	return nil
}

// isClustered reports whether a batch's rows shared groups among themselves, but none
// with earlier rows. Such input is likely sorted by key, so old groups will not be met again.
func (a *aggregate) isClustered(ids []int32, groupsBefore int) bool {
	return groupsBefore >= minClusteredGroups && float64(a.groups.count()-groupsBefore) <= maxPartialYield*float64(len(ids)) &&
		int(slices.Min(ids)) >= groupsBefore-1
}

func (a *aggregate) restartIfDue(rows int, clustered bool) error {
	a.seen += rows
	count, fits := a.groups.count(), a.groups.fits()
	if count < maxPartialGroups && fits && !clustered {
		return nil
	}
	a.separate = len(a.groups.keyTypes) > 0 && !clustered && float64(count) > maxPartialYield*float64(a.seen)
	err := a.Flush()
	if a.separate || !fits {
		a.groups.release()
	}
	return err
}

func (a *aggregate) emit(b *vector.Batch) error { return a.next(a.picker.Pick(b.Rows, b.Columns)) }

func (a *aggregate) Flush() error {
	if a.phase == plan.PhasePartial {
		a.seen = 0
		return a.groups.drainTable(asStates, a.emit)
	}
	return a.groups.finish(a.emit)
}

func (a *aggregate) Close() { a.groups.close() }
