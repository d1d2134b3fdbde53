package columnar

import (
	"io"
	"strings"

	"github.com/howdah-mr/howdah/internal/conf"
	"github.com/howdah-mr/howdah/internal/format"
	"github.com/howdah-mr/howdah/internal/fs"
	"github.com/howdah-mr/howdah/internal/vector"
)

// Files is what is particular to one columnar format. It is given only files that have its
// magic bytes, and the session's settings with the table's properties laid over them.
type Files interface {
	Open(*format.Storage, *format.Request, *conf.Conf) (Reader, error)
	Create(*format.Storage, io.Writer, *conf.Conf) (format.Writer, error)
}

// Reader is a reader that can also describe its file and the columns that were asked for.
type Reader interface {
	format.DictionaryReader
	format.BlockReader
	Summary() (*format.Summary, error)
}

// NewFormat returns the format called storedAs. Its settings start with that name, in lower case, and a dot.
func NewFormat(s *format.Storage, storedAs string, files Files) (format.Format, error) {
	f := &fileFormat{s, storedAs, files, map[string]string{}}
	for name, value := range s.Properties {
		if name = strings.ToLower(name); strings.HasPrefix(name, strings.ToLower(storedAs)+".") {
			if err := conf.Check(name, value); err != nil {
				return nil, err
			}
			f.overrides[name] = value
		}
	}
	return f, nil
}

type fileFormat struct {
	storage   *format.Storage
	storedAs  string
	files     Files
	overrides map[string]string
}

func (f *fileFormat) settings(cfg *conf.Conf) *conf.Conf {
	cfg = cfg.Clone()
	for name, value := range f.overrides {
		cfg.Set(name, value)
	}
	return cfg
}

func (*fileFormat) Splittable(string) bool { return true }

func (*fileFormat) Suffix(*conf.Conf) string { return "" }

func (f *fileFormat) Check(file fs.File) error { return format.CheckMagic(file, f.storedAs) }

func (f *fileFormat) Summarize(req *format.Request) (*format.Summary, error) {
	if err := f.Check(req.File); err != nil || req.File.Size() == 0 {
		return &format.Summary{Columns: make([]format.ColumnSummary, len(req.Columns))}, err
	}
	bounded := *req
	bounded.Bounds = make([]format.Bounds, len(req.Columns)) // has the reader load the statistics
	r, err := f.files.Open(f.storage, &bounded, f.settings(req.Conf))
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return r.Summary()
}

func (f *fileFormat) Open(req *format.Request) (format.Reader, error) {
	if req.File.Size() == 0 {
		return format.NewRowReader(f.storage.Columns, req, func(*vector.Batch) error { return nil }, nil), nil
	}
	if err := f.Check(req.File); err != nil {
		return nil, err
	}
	return f.files.Open(f.storage, req, f.settings(req.Conf))
}

func (f *fileFormat) Create(w io.Writer, cfg *conf.Conf) (format.Writer, error) {
	return f.files.Create(f.storage, w, f.settings(cfg))
}
