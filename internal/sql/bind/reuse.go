package bind

import (
	"github.com/howdah-mr/howdah/internal/sql/plan"
	"github.com/howdah-mr/howdah/internal/sql/syntax"
)

// BETWEEN, nullif and CASE x WHEN are lowered to expressions that name their operand more than
// once. If it calls rand() or the like, it must still be computed once for each row. It is then
// bound as let(operand, body), and when its block is finished, moved to a projection below.
// No let leaves this package.
const (
	formLet     = "let"
	letVariable = plan.ColumnID(0) // no column has this id
)

// reuse returns what body makes of operand, which it may name the given number of times.
func (b *binder) reuse(in place, at syntax.Node, operand plan.Expr, times int, body func(plan.Expr) plan.Expr) plan.Expr {
	b.weigh(at, operand, times)
	if !in.scope.ofBlock || !b.isVolatile(operand) {
		return body(operand)
	}
	b.hasLets = true
	result := body(plan.Column{ID: letVariable, Name: "operand", Type: operand.ResultType()}.Ref())
	return &plan.Call{Name: formLet, Args: []plan.Expr{operand, result}, Type: result.ResultType()}
}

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

// hoistLets computes the operand of each let in the nodes from top down to input, which it leaves alone.
func (b *binder) hoistLets(top, input plan.Node) plan.Node {
	if top == input || !b.hasLets {
		return top
	}
	var operands []plan.Assignment
	top = plan.MapExprs(top, func(e plan.Expr) plan.Expr {
		return plan.Rewrite(e, func(e plan.Expr) plan.Expr {
			let, ok := e.(*plan.Call)
			if !ok || let.Name != formLet {
				return e
			}
			operand := b.assign("operand", let.Args[0])
			operands = append(operands, operand)
			return plan.Rewrite(let.Args[1], func(e plan.Expr) plan.Expr {
				if ref, ok := e.(*plan.Ref); ok && ref.ID == letVariable {
					return operand.Column.Ref()
				}
				return e
			})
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
