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
	volatile := false
	plan.Inspect(operand, func(e plan.Expr) bool {
		b.spend(at, times) // nesting multiplies the size of the tree without any more being bound
		call, ok := e.(*plan.Call)
		volatile = volatile || ok && b.volatileNames[call.Name]
		return true
	})
	if !volatile || !in.scope.ofBlock {
		return body(operand)
	}
	b.hasLets = true
	result := body(plan.Column{ID: letVariable, Name: "operand", Type: operand.ResultType()}.Ref())
	return &plan.Call{Name: formLet, Args: []plan.Expr{operand, result}, Type: result.ResultType()}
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
