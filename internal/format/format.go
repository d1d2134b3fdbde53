// Package format is the contract between the SQL engine and the file formats,
// each of which has a package below this one.
//
// A [Reader] decodes a column only when asked, and only for the rows asked for.
// The order of filters, partition columns and conversion between a partition's
// types and its table's are left to the engine, so that no format repeats them.
package format

import (
	"io"

	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

// Storage says how a table's or a partition's files are laid out. It is plain data.
type Storage struct {
	InputFormat, OutputFormat, SerDe string            // Hive's class names
	Properties                       map[string]string // the table's and the SerDe's, together
	Columns                          []types.Field     // without partition columns
}

// Reader reads the rows of one piece of a file, in file order.
type Reader interface {
	// Next moves to the next batch and returns its number of rows, or 0 at the end.
	Next() (int, error)
	// Column decodes the given rows of the batch (ascending; nil for all) of the
	// ith requested column, in the type that Storage gives it. It is called at most
	// once per batch and column, in any order. The vector is valid until Next.
	Column(i int, rows vector.Selection) (*vector.Vector, error)
	io.Closer
}

// Writer writes one file. Close finishes the format but leaves the file open.
type Writer interface {
	// Write appends rows that have exactly the columns of the Storage.
	Write(*vector.Batch) error
	// Buffered returns the bytes of memory that the writer holds.
	Buffered() int64
	io.Closer
}
