package optimize_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A generator writes random queries that mean the same in HiveQL and in DuckDB's SQL, and
// have one right answer: every LIMIT and row_number orders by all that tells rows apart.
type generator struct {
	*rand.Rand
	aliases int
	ctes    []string // names that the query may use as tables
}

// Every table, CTE and derived table has the integers a, b and c and the string s.
var (
	tableNames     = []string{"t0", "t1", "t2", "t3"}
	integerColumns = []string{"a", "b", "c"}
)

// A scope lists the aliases that an expression may use, the innermost query's last.
type scope []string

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) integerLiteral() string { return fmt.Sprint(g.IntN(5)) }

func (g *generator) stringLiteral() string { return g.pick("'x'", "'y'", "'xy'") }

// rows returns the VALUES of a table, with duplicates and NULLs.
func (g *generator) rows(n int) string {
	rows := make([]string, n)
	for i := range rows {
		row := []string{g.integerLiteral(), g.integerLiteral(), g.stringLiteral(), g.integerLiteral()}
		for j := range row {
			if g.chance(15) {
				row[j] = "NULL"
			}
		}
		rows[i] = "(" + strings.Join(row, ", ") + ")"
	}
	return strings.Join(rows, ", ")
}

func (g *generator) column(in scope) string { return g.pick(in...) + "." + g.pick(integerColumns...) }

func (g *generator) text(in scope) string {
	if g.chance(15) {
		return fmt.Sprintf("coalesce(%s.s, %s)", g.pick(in...), g.stringLiteral())
	}
	return g.pick(in...) + ".s"
}

// integer returns an expression with subqueries at most depth deep.
func (g *generator) integer(in scope, depth int) string {
	switch n := g.IntN(100); {
	case n < 8:
		return fmt.Sprintf("(%s %s %s)", g.column(in), g.pick("+", "-", "*"), g.pick(g.column(in), g.integerLiteral()))
	case n < 13:
		return fmt.Sprintf("coalesce(%s, %s)", g.column(in), g.pick(g.column(in), g.integerLiteral()))
	case n < 18:
		return fmt.Sprintf("CASE WHEN %s THEN %s ELSE %s END", g.condition(in, depth), g.column(in), g.pick("NULL", "1", g.column(in)))
	case n < 26 && depth > 0:
		return g.scalarSubquery(in, depth-1)
	}
	return g.column(in)
}

func (g *generator) comparison() string { return g.pick("=", "=", "=", "<>", "<", "<=", ">", ">=") }

func (g *generator) condition(in scope, depth int) string {
	switch n := g.IntN(100); {
	case n < 12:
		return fmt.Sprintf("(%s AND %s)", g.condition(in, depth), g.condition(in, 0))
	case n < 24:
		return fmt.Sprintf("(%s OR %s)", g.condition(in, 0), g.condition(in, depth))
	case n < 28:
		return fmt.Sprintf("(NOT %s)", g.condition(in, depth))
	case n < 36:
		return fmt.Sprintf("(%s IS %sNULL)", g.integer(in, depth), g.pick("", "NOT "))
	case n < 42:
		return fmt.Sprintf("(%s %sIN (%s, %s))", g.column(in), g.pick("", "NOT "), g.integerLiteral(), g.pick("1", "2", "3", "NULL"))
	case n < 48:
		return fmt.Sprintf("(%s %s %s)", g.text(in), g.comparison(), g.pick(g.text(in), g.stringLiteral()))
	case n < 72 && depth > 0:
		return g.testSubquery(in, depth-1)
	case n < 85:
		return fmt.Sprintf("(%s %s %s)", g.integer(in, depth), g.comparison(), g.integerLiteral())
	}
	return fmt.Sprintf("(%s %s %s)", g.integer(in, 0), g.comparison(), g.integer(in, depth))
}

// link returns a condition between two scopes, most often an equality.
func (g *generator) link(a, b scope) string {
	switch n := g.IntN(100); {
	case n < 8:
		return fmt.Sprintf("%s IS NOT DISTINCT FROM %s", g.column(a), g.column(b))
	case n < 16:
		return fmt.Sprintf("%s = %s", g.text(a), g.text(b))
	case n < 36:
		return fmt.Sprintf("%s %s %s", g.integer(a, 0), g.comparison(), g.integer(b, 0))
	}
	return fmt.Sprintf("%s = %s", g.column(a), g.column(b))
}

// source returns FROM and WHERE clauses, and the aliases that they define.
func (g *generator) source(outer scope, depth int) (string, scope) {
	from, own := g.table(outer, depth)
	in := scope{own}
	for range g.IntN(2 + depth) {
		table, alias := g.table(outer, depth)
		kind := g.pick("JOIN", "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
		on := "(" + g.link(in, scope{alias}) + ")"
		if in = append(in, alias); g.chance(30) {
			on += " AND " + g.condition(in, 0)
		} else if g.chance(8) && kind != "FULL JOIN" {
			on += " AND " + g.condition(slices.Concat(outer, in), min(depth, 1))
		}
		from += fmt.Sprintf(" %s %s ON %s", kind, table, on)
	}
	var where []string
	if len(outer) > 0 && g.chance(70) {
		where = append(where, "("+g.link(outer, in)+")")
	}
	for g.chance(40) {
		where = append(where, g.condition(slices.Concat(outer, in, in), depth))
	}
	if where != nil {
		from += " WHERE " + strings.Join(where, " AND ")
	}
	return " FROM " + from, in
}

func (g *generator) table(outer scope, depth int) (sql, alias string) {
	g.aliases++
	alias = fmt.Sprint("r", g.aliases)
	switch {
	case depth > 0 && g.chance(25):
		if g.chance(50) {
			outer = nil
		}
		sql = "(" + g.query(outer, depth-1) + ")"
	case g.ctes != nil && g.chance(40):
		sql = g.pick(g.ctes...)
	case g.chance(3):
		sql = "nothing_in_it"
	default:
		sql = g.pick(tableNames...)
	}
	return sql + " " + alias, alias
}

func (g *generator) aggregate(in scope) string {
	if g.chance(20) {
		return "count(*)"
	}
	if g.chance(10) {
		return fmt.Sprintf("%s(CASE WHEN %s THEN %s END)", g.pick("count", "sum", "max"), g.condition(in, 0), g.column(in))
	}
	return fmt.Sprintf("%s(%s%s)", g.pick("count", "sum", "sum", "min", "max"), g.pick("", "", "", "DISTINCT "), g.integer(in, 0))
}

func (g *generator) scalarSubquery(outer scope, depth int) string {
	source, in := g.source(outer, depth)
	switch n := g.IntN(100); {
	case n < 20:
		return fmt.Sprintf("(SELECT %s AS v%s ORDER BY v %s LIMIT 1)", g.integer(in, 0), source, g.direction())
	case n < 30:
		return fmt.Sprintf("(SELECT %s%s HAVING %s > 1)", g.aggregate(in), source, g.aggregate(in))
	}
	return fmt.Sprintf("(SELECT %s%s%s)", g.aggregate(in), g.pick("", "", " + 1"), source)
}

func (g *generator) testSubquery(outer scope, depth int) string {
	correlated := outer
	if g.chance(35) {
		correlated = nil
	}
	source, in := g.source(correlated, depth)
	rows := "SELECT " + g.integer(slices.Concat(correlated, in, in, in), 0) + source
	if g.chance(20) {
		rows = "SELECT " + g.aggregate(in) + source + g.pick("", " GROUP BY "+g.column(in))
	}
	switch n := g.IntN(100); {
	case n < 40:
		return fmt.Sprintf("(%sEXISTS (%s))", g.pick("", "NOT "), rows)
	case n < 80:
		return fmt.Sprintf("(%s %sIN (%s))", g.integer(outer, 0), g.pick("", "NOT "), rows)
	}
	return fmt.Sprintf("(%s %s (%s))", g.column(outer), g.pick("= ANY", "<> ALL", "< ANY", ">= ANY", "> ALL", "<= ALL"), rows)
}

func (g *generator) direction() string {
	return g.pick("ASC", "DESC") + g.pick(" NULLS FIRST", " NULLS LAST")
}

func (g *generator) orderByAll(prefixes ...string) string {
	var terms []string
	for _, prefix := range prefixes {
		for _, name := range []string{"a", "b", "c", "s"} {
			terms = append(terms, prefix+name+" "+g.direction())
		}
	}
	return "ORDER BY " + strings.Join(terms, ", ")
}

func (g *generator) window(in scope) string {
	partition := g.pick("", "PARTITION BY "+g.column(in)+" ")
	order := fmt.Sprintf("ORDER BY %s %s", g.column(in), g.direction())
	switch n := g.IntN(100); {
	case n < 30:
		return fmt.Sprintf("%s() OVER (%s%s)", g.pick("rank", "dense_rank"), partition, order)
	case n < 60:
		var prefixes []string
		for _, alias := range in {
			prefixes = append(prefixes, alias+".")
		}
		call := g.pick("row_number()", "lag("+g.column(in)+")", "lead("+g.column(in)+", 2)")
		return fmt.Sprintf("%s OVER (%s%s)", call, partition, g.orderByAll(prefixes...))
	}
	frame := g.pick("", order, order+" RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING")
	return fmt.Sprintf("%s(%s) OVER (%s%s)", g.pick("sum", "count", "max"), g.column(in), partition, frame)
}

// query returns a query with the usual four columns.
func (g *generator) query(outer scope, depth int) string {
	if depth > 0 && g.chance(12) {
		operator := g.pick("UNION ALL", "UNION ALL", "UNION", "INTERSECT", "EXCEPT")
		return fmt.Sprintf("(%s) %s (%s)", g.query(outer, depth-1), operator, g.query(outer, depth-1))
	}
	source, in := g.source(outer, depth)
	a, b, c, s := g.integer(in, 0), g.integer(slices.Concat(outer, in, in), depth), g.integer(in, 0), g.text(in)
	distinct := ""
	switch n := g.IntN(100); {
	case n < 25:
		a, b, c = g.column(in), g.aggregate(in), g.aggregate(in)
		if s = g.pick(in...) + ".s"; g.chance(15) {
			source += fmt.Sprintf(" GROUP BY ROLLUP (%s, %s)", a, s)
		} else {
			source += fmt.Sprintf(" GROUP BY %s, %s", a, s)
		}
		if g.chance(25) {
			source += fmt.Sprintf(" HAVING %s %s %s", g.pick(a, g.aggregate(in)), g.comparison(), g.integerLiteral())
		}
	case n < 33:
		a, b, c, s = g.aggregate(in), g.aggregate(in), g.aggregate(in), "max("+s+")"
	case n < 45:
		c = g.window(in)
	case n < 53:
		distinct = "DISTINCT "
	}
	sql := fmt.Sprintf("SELECT %s%s AS a, %s AS b, %s AS c, %s AS s%s", distinct, a, b, c, s, source)
	if g.chance(12) {
		sql += fmt.Sprintf(" %s LIMIT %d%s", g.orderByAll(""), g.IntN(6), g.pick("", "", " OFFSET 1"))
	}
	return sql
}

// statement returns a whole query, whose parts are often repeated with a small change.
func (g *generator) statement() string {
	g.aliases, g.ctes = 0, nil
	if !g.chance(30) {
		return g.query(nil, 1+g.IntN(2))
	}
	with := "WITH w AS (" + g.query(nil, 1) + ") "
	g.ctes = []string{"w"}
	if g.chance(50) {
		return with + g.query(nil, 1)
	}
	report := fmt.Sprintf("SELECT r.%s AS a, %s AS b, %s AS c FROM w r WHERE ", g.pick(integerColumns...), g.aggregate(scope{"r"}), g.aggregate(scope{"r"}))
	branch := func() string {
		return report + g.condition(scope{"r"}, 0) + " GROUP BY " + report[len("SELECT "):len("SELECT r.a")]
	}
	return with + branch() + " UNION ALL " + branch() + " UNION ALL " + branch()
}
