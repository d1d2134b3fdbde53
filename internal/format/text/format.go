package text

import (
	"io"

	"github.com/howdah-mr/howdah/internal/conf"
	"github.com/howdah-mr/howdah/internal/format"
)

// New returns the format of text files whose lines c encodes.
func New(s *format.Storage, c *Codec) (format.Format, error) {
	layout, err := NewLayout(s)
	if err != nil {
		return nil, err
	}
	return &files{layout, c}, nil
}

type files struct {
	*Layout
	codec *Codec
}

func (f *files) Open(req *format.Request) (format.Reader, error) {
	source, err := f.OpenLines(req)
	if err != nil {
		return nil, err
	}
	r := f.codec.With(req.Conf).newReader(source, req)
	r.firstLine = lineUnknown
	if req.Start == 0 {
		r.firstLine, r.atFileStart = int64(f.header)+1, true
	}
	return r, nil
}

func (f *files) Create(w io.Writer, cfg *conf.Conf) (format.Writer, error) {
	var names []byte
	for i, column := range f.codec.columns {
		if i > 0 {
			names = append(names, f.codec.delimiter...)
		}
		names = append(names, column.Name...)
	}
	encoder := f.codec.With(cfg).NewEncoder()
	if f.lineEnd != "" {
		encoder.lineEnd = f.lineEnd
	}
	return f.CreateLines(w, cfg, string(names), encoder.AppendLines)
}
