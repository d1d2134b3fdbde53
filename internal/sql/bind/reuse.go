package bind

import (
	"slices"

	"github.com/howdah-mr/howdah/internal/sql/plan"
	"github.com/howdah-mr/howdah/internal/sql/syntax"
)

// BETWEEN, nullif, CASE x WHEN and macros are lowered to expressions that name an operand more than
// once. If it calls rand() or the like, it must still be computed once for each row. It is then
// bound as let(variable, operand, body), and when its clause is finished, moved to a projection below.
// No let leaves this package.
const formLet = "let"

// reuse returns what body makes of operand, which it may name the given number of times.
func (b *binder) reuse(in place, at syntax.Node, operand plan.Expr, times int, body func(plan.Expr) plan.Expr) plan.Expr {
	b.weigh(at, operand, times)
	if !b.isVolatile(operand) {
		return body(operand)
	}
	if !in.scope.hoists {
		fail(at, "%s cannot test a random value more than once", in.clause)
	}
	b.hasLets = true
	b.letDepth++
	defer func() { b.letDepth-- }()
	// No column has a negative id. Numbering by depth keeps lets that are written alike equal, for GROUP BY.
	variable := plan.Column{ID: plan.ColumnID(-b.letDepth), Name: "operand", Type: operand.ResultType()}.Ref()
	result := body(variable)
	return &plan.Call{Name: formLet, Args: []plan.Expr{variable, operand, result}, Type: result.ResultType()}
}

func isLet(e plan.Expr) bool {
	call, ok := e.(*plan.Call)
	return ok && call.Name == formLet
}

func hasLet(e plan.Expr) bool { return contains(e, isLet) }

// weigh counts copies of e against the statement's limit: nesting multiplies them without any more being bound.
func (b *binder) weigh(at syntax.Node, e plan.Expr, copies int) {
	plan.Inspect(e, func(plan.Expr) bool {
		b.spend(at, copies)
		return true
	})
}

func (b *binder) isVolatile(e plan.Expr) bool {
	return b.volatile > 0 && contains(e, func(e plan.Expr) bool {
		call, ok := e.(*plan.Call)
		return ok && b.volatileNames[call.Name]
	})
}

// filterOutputs applies HAVING or QUALIFY. If the condition tests an output such as rand() AS r,
// that is computed first, so that the value shown is the one that was tested.
func (b *binder) filterOutputs(k *block, order *ordering, node plan.Node, condition plan.Expr) plan.Node {
	for i, o := range k.outputs {
		if !b.isVolatile(o.expr) || !contains(condition, func(e plan.Expr) bool { return plan.Equal(e, o.expr) }) {
			continue
		}
		value := b.assign(o.name, o.expr)
		computed := newSubstitution([]plan.Assignment{value})
		order.rewrite(func(_ syntax.Node, e plan.Expr) plan.Expr { return computed.apply(e, keepRef) })
		node, condition, k.outputs[i].expr = extend(node, value), computed.apply(condition, keepRef), value.Column.Ref()
	}
	return filter(node, condition)
}

// withoutLets replaces each let in e by its body, which reads the operand from the column that compute returns.
func withoutLets(e plan.Expr, compute func(operand plan.Expr) plan.Expr) plan.Expr {
	variables := map[plan.ColumnID]plan.Expr{}
	var visit func(plan.Expr) plan.Expr
	visit = func(e plan.Expr) plan.Expr {
		switch e := e.(type) {
		case *plan.Ref:
			if value := variables[e.ID]; value != nil {
				return value
			}
		case *plan.Subquery:
			return &plan.Subquery{Kind: e.Kind, Query: e.Query, Operands: mapSlice(e.Operands, visit), Compare: e.Compare}
		case *plan.Call:
			if !isLet(e) {
				return &plan.Call{Name: e.Name, Args: mapSlice(e.Args, visit), Type: e.Type}
			}
			id := e.Args[0].(*plan.Ref).ID
			hidden := variables[id]
			defer func() { variables[id] = hidden }()
			variables[id] = compute(visit(e.Args[1]))
			return visit(e.Args[2])
		}
		return e
	}
	if !hasLet(e) {
		return e
	}
	return visit(e)
}

// compute adds e to the columns of *node, and returns the new one.
func (b *binder) compute(node *plan.Node, e plan.Expr) plan.Expr {
	value := b.assign("operand", e)
	*node = extend(*node, value)
	return value.Column.Ref()
}

// hoistLets computes the operand of each let in the nodes from top down to input, which it leaves alone.
func (b *binder) hoistLets(top, input plan.Node) plan.Node {
	if top == input || !b.hasLets {
		return top
	}
	var operands []plan.Assignment
	top = plan.MapExprs(top, func(e plan.Expr) plan.Expr {
		return withoutLets(e, func(operand plan.Expr) plan.Expr {
			operands = append(operands, b.assign("operand", operand))
			return operands[len(operands)-1].Column.Ref()
		})
	})
	return plan.MapInputs(top, func(below plan.Node) plan.Node {
		below = b.hoistLets(below, input)
		for _, operand := range operands { // one may read the one before
			below = extend(below, operand)
		}
		return below
	})
}

// hoistFromJoin moves the random parts of j's condition to its sides: the operands of lets, and keys.
// Scripts spread NULL keys with ON coalesce(a.k, rand()) = b.k, which draws once for each row of a
// and must not become a comparison of all pairs. It reports whether anything was moved.
func (b *binder) hoistFromJoin(at syntax.Node, j *plan.Join) bool {
	if !b.isVolatile(j.Condition) {
		return false
	}
	left, right := j.Left, j.Right
	conjuncts := plan.Conjuncts(withoutLets(j.Condition, func(operand plan.Expr) plan.Expr {
		switch {
		case !readsFrom(operand, j.Right):
			return b.compute(&j.Left, operand)
		case readsFrom(operand, j.Left):
			fail(at, "ON cannot test more than once a random value that depends on both sides; test it in WHERE")
		}
		return b.compute(&j.Right, operand)
	}))
	for i, conjunct := range conjuncts {
		if c, ok := conjunct.(*plan.Call); ok && (c.Name == "=" || c.Name == "<=>") {
			conjuncts[i] = plan.Predicate(c.Name, mapSlice(c.Args, func(key plan.Expr) plan.Expr { return b.hoistKey(j, key) })...)
		}
	}
	j.Condition = plan.And(conjuncts...)
	return j.Left != left || j.Right != right
}

func (b *binder) hoistKey(j *plan.Join, key plan.Expr) plan.Expr {
	if !b.isVolatile(key) {
		return key
	}
	switch left, right := readsFrom(key, j.Left), readsFrom(key, j.Right); {
	case left && right:
		return key
	case right:
		return b.compute(&j.Right, key)
	}
	return b.compute(&j.Left, key)
}

func readsFrom(e plan.Expr, node plan.Node) bool {
	ids := idSet(node.Columns())
	return slices.ContainsFunc(plan.Refs(e), func(c plan.Column) bool { return ids[c.ID] })
}
