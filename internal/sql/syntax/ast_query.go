package syntax

// A Node is any part of a syntax tree.
type Node interface{ Position() Pos }

// A Name is the name of a table, view or function.
type Name struct {
	Pos
	Database string // empty for the current database
	Name     string
}

func (n Name) String() string {
	if n.Database == "" {
		return n.Name
	}
	return n.Database + "." + n.Name
}

// A Query is a SELECT, VALUES or set operation, with the clauses that apply to its whole result.
type Query struct {
	Pos
	With         []CTE
	Body         QueryBody
	OrderBy      []SortKey
	ClusterBy    []Expr
	DistributeBy []Expr
	SortBy       []SortKey
	Limit        *Limit
}

// A CTE is one named query of a WITH clause.
type CTE struct {
	Pos
	Name    string
	Columns []string
	Query   *Query
}

// A QueryBody is a [*Select], [*SetOp], [*Values] or a parenthesized [*Query].
type QueryBody interface {
	Node
	queryBody()
}

// A Select is one SELECT block. It has Items or a Transform.
type Select struct {
	Pos
	Distinct  bool
	Items     []SelectItem
	Transform *Transform
	From      Relation      // nil if there is none, and in the branches of FROM … INSERT
	Laterals  []LateralView // of one branch of FROM … INSERT; their Input is nil
	Where     Expr
	GroupBy   *GroupBy
	Having    Expr
	Windows   []NamedWindow
	Qualify   Expr
}

// A SelectItem is one expression of a select list. Only a table function has several aliases.
type SelectItem struct {
	Expr    Expr
	Aliases []string
}

// A Transform is SELECT TRANSFORM, MAP or REDUCE.
type Transform struct {
	Pos
	Args          []Expr
	Command       string
	Columns       []ColumnDef // nil without AS; an untyped column is a string
	Input, Output *RowFormat
	RecordWriter  string
	RecordReader  string
}

// A GroupBy is a GROUP BY clause. Sets lists explicit GROUPING SETS.
type GroupBy struct {
	Pos
	Keys         []Expr
	Rollup, Cube bool
	Sets         [][]Expr
}

// A SortKey is one key of ORDER BY or SORT BY.
type SortKey struct {
	Expr       Expr
	Descending bool
	Nulls      NullOrder
}

// NullOrder says where NULL sorts.
type NullOrder uint8

// The places of NULL.
const (
	NullsDefault NullOrder = iota
	NullsFirst
	NullsLast
)

// A Limit is LIMIT with its offset.
type Limit struct {
	Pos
	Offset, Count int64
}

// SetOperator is the operator of a [SetOp].
type SetOperator string

// The set operators.
const (
	Union     SetOperator = "UNION"
	Intersect SetOperator = "INTERSECT"
	Except    SetOperator = "EXCEPT"
)

// A SetOp combines two or more inputs from left to right.
type SetOp struct {
	Pos
	Op     SetOperator
	All    bool
	Inputs []QueryBody
}

// Values is a list of literal rows. Names come from aliases in the first row.
type Values struct {
	Pos
	Rows  [][]Expr
	Names []string
}

func (*Query) queryBody()  {}
func (*Select) queryBody() {}
func (*SetOp) queryBody()  {}
func (*Values) queryBody() {}

// A Relation is an item of FROM: a [*Table], [*Derived], [*Join] or [*LateralView].
type Relation interface {
	Node
	relation()
}

// A Table is a table, view or CTE, by name.
type Table struct {
	Name
	Alias      string
	Sample     *Sample
	Properties []Property
}

// SampleKind is the form of a TABLESAMPLE clause.
type SampleKind uint8

// The forms of TABLESAMPLE.
const (
	SampleBucket SampleKind = iota
	SamplePercent
	SampleRows
	SampleBytes
)

// A Sample is a TABLESAMPLE clause.
type Sample struct {
	Pos
	Kind          SampleKind
	Bucket, OutOf int64
	On            []Expr
	Percent       float64
	Size          int64 // rows or bytes
}

// A Derived is a subquery in FROM.
type Derived struct {
	Pos
	Query   *Query
	Alias   string
	Columns []string
}

// JoinKind is the kind of a [Join]. A comma and CROSS JOIN are inner joins.
type JoinKind uint8

// The kinds of join.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
	SemiJoin
	AntiJoin
)

// A Join joins two relations by On, by Using, or by neither.
type Join struct {
	Pos
	Kind        JoinKind
	Left, Right Relation
	On          Expr
	Using       []string
}

// A LateralView joins each row of Input to the rows that a table function makes of it.
type LateralView struct {
	Pos
	Input   Relation
	Outer   bool
	Call    *Call
	Alias   string
	Columns []string
}

func (*Table) relation()       {}
func (*Derived) relation()     {}
func (*Join) relation()        {}
func (*LateralView) relation() {}

// A NamedWindow is one entry of a WINDOW clause.
type NamedWindow struct {
	Name   string
	Window *Window
}

// A Window is what follows OVER. Parts that it lacks come from the window named Base.
type Window struct {
	Pos
	Base        string
	PartitionBy []Expr
	OrderBy     []SortKey
	Frame       *Frame
}

// A Frame is ROWS or RANGE with its two ends.
type Frame struct {
	Pos
	Range      bool
	Start, End Bound
}

// BoundKind says where a frame ends. The kinds are in the order of the rows that they name.
type BoundKind uint8

// The ends of a frame.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// A Bound is one end of a frame. Only Preceding and Following have an Offset.
type Bound struct {
	Kind   BoundKind
	Offset int64
}
