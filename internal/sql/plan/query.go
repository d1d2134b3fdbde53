package plan

import "github.com/howdah-mr/howdah/internal/format"

// Query is what the binder makes of a statement that moves rows.
type Query struct {
	Outputs []Output // one, unless it is a multi-insert
	IDs     *IDs
}

// Output is a tree of operators and the place for its rows.
type Output struct {
	// The order and the names of Root's columns matter here, and only here.
	Root Node
	// Files is nil if the rows go to the caller.
	Files *Files
}

// Files describes how rows become data files. The rows have the columns of
// Storage, with exactly their types, and then one string for each of DynamicKeys.
type Files struct {
	// Dir is the private staging directory, chosen by the driver. Files go in it or,
	// for dynamic partitions, in k1=v1/k2=v2 below it, and that is their label.
	Dir         string
	Storage     *format.Storage
	DynamicKeys []string
	Buckets     *Buckets
}

// Buckets describes a bucketed table. Positions count among the columns of the rows.
type Buckets struct {
	Count   int
	Version int // of the hash: 1 or 2
	Columns []int
	SortBy  []BucketOrder
}

// BucketOrder is one term of SORTED BY.
type BucketOrder struct {
	Column     int
	Descending bool
}
