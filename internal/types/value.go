package types

import "slices"

// Value is one value, for literals, partition values and statistics; never for
// rows at run time. Which field holds it follows from its type's [Layout].
type Value struct {
	Null  bool
	Int   int64   // LayoutInt; LayoutBool as 0 or 1
	Float float64 // LayoutFloat
	Wide  Int128  // LayoutWide
	Text  string  // LayoutBytes
	Items []Value // LayoutStruct: the fields; LayoutList: the elements, or keys and values in turn
}

// Null is NULL of any type.
var Null = Value{Null: true}

// BoolValue returns b as a value.
func BoolValue(b bool) Value {
	if b {
		return Value{Int: 1}
	}
	return Value{}
}

// Equal reports whether v and w, of one type, are the same value. NULL equals NULL and NaN equals NaN.
func (v Value) Equal(w Value) bool {
	return v.Null == w.Null && v.Int == w.Int && CompareFloat(v.Float, w.Float) == 0 &&
		v.Wide == w.Wide && v.Text == w.Text && slices.EqualFunc(v.Items, w.Items, Value.Equal)
}

// CompareFloat orders floats as Hive does: NaN is highest and equals itself, and -0 equals 0.
func CompareFloat(a, b float64) int {
	switch {
	case a < b:
		return -1
	case a > b:
		return 1
	case a == b || (a != a && b != b):
		return 0
	case a != a:
		return 1
	}
	return -1
}
