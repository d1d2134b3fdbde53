package plan

import (
	"strings"
	"unicode"

	"github.com/howdah-mr/howdah/internal/types"
)

const briefLength = 200

// Brief returns e as SQL, cut short enough for a message or a line of EXPLAIN.
func Brief(e Expr) string {
	text := e.String()
	if len(text) > briefLength {
		return strings.ToValidUTF8(text[:briefLength], "") + "…"
	}
	return text
}

func (e *Ref) String() string { return e.Name }

func (e *Literal) String() string { return types.Literal(e.Type, e.Value) }

func (e *Subquery) String() string { return "(subquery)" }

// String writes e much as a user would.
func (e *Call) String() string {
	args := mapSlice(e.Args, Expr.String)
	switch {
	case e.isInfix():
		return strings.Join(mapSlice(e.Args, operandString), " "+strings.ToUpper(e.Name)+" ")
	case e.Name == FormCast:
		return "CAST(" + args[0] + " AS " + e.Type.String() + ")"
	case e.Name == FormIn:
		return operandString(e.Args[0]) + " IN (" + strings.Join(args[1:], ", ") + ")"
	case e.Name == FormField:
		return args[0] + "." + e.fieldName()
	case e.Name == FormCase:
		var text strings.Builder
		for ; len(args) > 1; args = args[2:] {
			text.WriteString(" WHEN " + args[0] + " THEN " + args[1])
		}
		return "CASE" + text.String() + " ELSE " + args[0] + " END"
	}
	return e.Name + "(" + strings.Join(args, ", ") + ")"
}

func (e *Call) isInfix() bool {
	switch e.Name {
	case FormAnd, FormOr, "like", "rlike", "div":
		return true
	}
	return len(e.Args) == 2 && !strings.ContainsFunc(e.Name, unicode.IsLetter)
}

func (e *Call) fieldName() string {
	t := e.Args[0].ResultType()
	for t.Kind == types.KindArray {
		t = t.Fields[0].Type
	}
	return t.Fields[e.Args[1].(*Literal).Value.Int].Name
}

func operandString(e Expr) string {
	if call, ok := e.(*Call); ok && call.isInfix() {
		return "(" + e.String() + ")"
	}
	return e.String()
}
