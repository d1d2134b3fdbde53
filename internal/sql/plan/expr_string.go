package plan

import "strings"

func (e *Ref) String() string { return e.Name }

func (e *Literal) String() string { return "literal" }

func (e *Call) String() string {
	return e.Name + "(" + strings.Join(mapSlice(e.Args, Expr.String), ", ") + ")"
}

func (e *Subquery) String() string { return "(subquery)" }
