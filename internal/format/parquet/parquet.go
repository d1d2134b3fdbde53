// Package parquet reads and writes Parquet files as Hive does.
//
// Pages are decoded straight into vectors, a column only when it is asked for. A split
// reads the row groups that start within it, less those that statistics rule out.
// Every encoding, codec and list shape of the specification is read; encrypted files are refused.
package parquet

import (
	"io"

	"github.com/howdah-mr/howdah/internal/conf"
	"github.com/howdah-mr/howdah/internal/format"
	"github.com/howdah-mr/howdah/internal/format/columnar"
	"github.com/howdah-mr/howdah/internal/fs"
)

// A table property of the same name overrides each key that starts with "parquet.".
var (
	byPosition     = conf.Bool("parquet.column.index.access", false, "Whether a Parquet file's columns match a table's by position and not by name.")
	compressionKey = conf.Enum("parquet.compression", "SNAPPY",
		[]string{"UNCOMPRESSED", "SNAPPY", "GZIP", "LZO", "BROTLI", "LZ4", "ZSTD", "LZ4_RAW"}, "How Parquet pages are compressed.")
	blockSize     = conf.Size("parquet.block.size", 64<<20, "The most bytes of rows that are held in memory for one Parquet row group.", conf.Min(1))
	useDictionary = conf.Bool("parquet.enable.dictionary", true, "Whether Parquet columns whose values repeat are written with a dictionary.")

	skipConversion = conf.Bool("hive.parquet.timestamp.skip.conversion", true,
		"Whether INT96 timestamps are read without a shift of zone when parquet-mr did not write them.")
	writeInt64 = conf.Bool("hive.parquet.write.int64.timestamp", false, "Whether Parquet timestamps are written as INT64 and not as INT96.")
	timeUnit   = conf.Enum("hive.parquet.timestamp.time.unit", "micros", []string{"millis", "micros", "nanos"}, "The unit of INT64 timestamps.")
)

// New returns the format of a table that is stored as Parquet.
func New(s *format.Storage) (format.Format, error) {
	f := files{s}
	_, err := f.settings(nil)
	return f, err
}

type files struct{ storage *format.Storage }

func (f files) settings(cfg *conf.Conf) (*conf.Conf, error) {
	return columnar.Settings(cfg, f.storage, "parquet.")
}

func (files) Splittable(string) bool { return true }

func (files) Suffix(*conf.Conf) string { return "" }

func (files) Check(file fs.File) error { return format.CheckMagic(file, "PARQUET") }

func (files) CountRows(file fs.File) (int64, error) {
	if file.Size() == 0 {
		return 0, nil
	}
	footer, err := readFooter(file)
	if err != nil {
		return 0, err
	}
	footer.buffer.Release()
	return footer.rows, nil
}

func (f files) Open(req *format.Request) (format.Reader, error) {
	if req.File.Size() == 0 {
		return columnar.NoRows(), nil
	}
	cfg, err := f.settings(req.Conf)
	if err != nil {
		return nil, err
	}
	footer, err := readFooter(req.File)
	if err != nil {
		return nil, err
	}
	r, err := newReader(f.storage.Columns, req, footer, byPosition.Get(cfg))
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (f files) Create(out io.Writer, cfg *conf.Conf) (format.Writer, error) {
	cfg, err := f.settings(cfg)
	if err != nil {
		return nil, err
	}
	w, err := newWriter(out, f.storage.Columns, cfg)
	if err != nil {
		return nil, err
	}
	return columnar.NewWriter(f.storage.Columns, blockSize.Get(cfg), w), nil
}
