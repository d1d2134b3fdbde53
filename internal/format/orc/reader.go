package orc

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/howdah-mr/howdah/internal/conf"
	"github.com/howdah-mr/howdah/internal/format"
	"github.com/howdah-mr/howdah/internal/format/columnar"
	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

// reader reads the stripes that start within a request's range.
type reader struct {
	req      *format.Request
	tail     *tail
	isHybrid bool // dates before October 1582 are Julian
	outputs  []output
	columns  []*column // by id; nil for those that are not wanted

	stripes    []stripe // those yet to be started
	stripeRows int64
	offset     int64 // of the stripe at hand
	row        int64 // where the batch starts in it
	rows       int
}

type output struct {
	name   string
	id     int64
	column *column // nil if the file lacks it
	absent *vector.Vector
	next   int64 // the row of the stripe that the column has reached
}

func newReader(columns []types.Field, req *format.Request, t *tail, cfg *conf.Conf) (columnar.Reader, error) {
	r := &reader{req: req, tail: t, stripes: t.stripes, columns: make([]*column, len(t.columns))}
	r.isHybrid = t.calendar == hybridCalendar || t.calendar != prolepticCalendar && t.isFromJava && !prolepticDefault.Get(cfg)
	root := t.columns[0]
	if root.kind != types.KindStruct { // a bare value is the table's first column
		root = fileColumn{subtypes: []int64{0}, names: []string{"_col0"}}
	}
	// Hive before version 2 did not record names.
	isNamed := slices.ContainsFunc(root.names, func(name string) bool { return strings.TrimRight(name, "0123456789") != "_col" })
	positions := columnar.Match(columns, root.names, byPositionKey.Get(cfg) || !isNamed)
	for _, position := range req.Columns {
		want := format.ColumnType(columns, position)
		out := output{absent: vector.New(want)}
		if position != format.OffsetColumn && positions[position] >= 0 {
			var err error
			out.name, out.id = columns[position].Name, root.subtypes[positions[position]]
			if out.column, err = (binder{r, out.name, !isNamed}).bind(out.id, want); err != nil {
				return nil, out.named(err)
			}
		}
		r.outputs = append(r.outputs, out)
	}
	columnar.ReportUnmatched(req, columns, positions, root.names, byPositionKey.Name())
	return r, nil
}

func (o *output) named(err error) error { return fmt.Errorf("column %s: %w", o.name, err) }

// binder makes the readers of one of a table's columns.
type binder struct {
	*reader
	name       string
	byPosition bool
}

func (b binder) bind(id int64, want *types.Type) (*column, error) {
	c := &column{fileColumn: &b.tail.columns[id], tail: b.tail, clock: format.Clock{Legacy: b.tail.isFromJava, Hybrid: b.isHybrid}}
	if b.columns[id] != nil {
		return nil, columnar.Damaged("its schema is malformed")
	}
	b.columns[id] = c
	stored := &types.Type{Kind: c.kind}
	switch {
	case !stored.IsComplex():
		return c, b.bindPrimitive(c, stored, want)
	case c.kind != want.Kind:
		return nil, columnar.Mismatch(c.kind.String(), want)
	case c.kind == types.KindUnion && len(c.subtypes) >= len(want.Fields):
		return nil, columnar.Mismatch("a uniontype of more alternatives", want)
	}
	positions := columnar.Match(want.Fields, c.names, b.byPosition)
	switch c.kind {
	case types.KindStruct:
		c.fields = columnar.NewStruct(want)
	case types.KindUnion:
		c.fields, c.own = columnar.NewStruct(want), vector.New(types.TinyInt)
		for tag := range c.subtypes {
			positions[1+tag] = tag
		}
	default:
		c.own, positions = vector.New(want), []int{0, 1}[:len(want.Fields)]
	}
	c.dense, c.children, c.parts = c.own, make([]*column, len(positions)), make([]*vector.Vector, len(positions))
	for i, position := range positions {
		if position >= 0 {
			var err error
			if c.children[i], err = b.bind(c.subtypes[position], want.Fields[i].Type); err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

func (b binder) bindPrimitive(c *column, stored, want *types.Type) (err error) {
	switch {
	case stored.Layout() == types.LayoutBytes:
		stored, c.dictionary = types.String, vector.New(types.String)
	case c.kind == types.KindFloat && want.IsText(): // Hive spells it as a double
		stored = types.Double
	case c.kind != types.KindDecimal:
	case c.precision > 0:
		stored = types.Decimal(c.precision, c.scale)
	case want.Kind == types.KindDecimal: // Hive 0.11 had no fixed precision or scale
		stored = types.Decimal(types.MaxPrecision, want.Scale)
	default:
		stored = types.Decimal(types.MaxPrecision, 18)
	}
	if c.kind == types.KindDecimal && stored.Validate() != nil {
		return columnar.Damaged("a column has the type %s", stored)
	}
	c.own = vector.New(stored)
	c.dense = c.own
	if c.forBatch, err = columnar.NewConverter(stored, want, b.req, b.name); err == nil {
		c.forDictionary, err = columnar.NewConverter(stored, want, b.req, b.name)
	}
	return err
}

func (r *reader) Next() (int, error) {
	r.row += int64(r.rows)
	for r.rows = 0; r.row == r.stripeRows; r.stripes = r.stripes[1:] {
		if len(r.stripes) == 0 {
			return 0, nil
		}
		s := &r.stripes[0]
		if s.offset < r.req.Start || s.offset-r.req.Start >= r.req.Length || s.rows == 0 || r.excludes(s) {
			continue
		}
		if err := r.start(s); err != nil {
			return 0, err
		}
	}
	r.rows = int(min(r.stripeRows-r.row, int64(r.req.BatchRows())))
	return r.rows, nil
}

func (r *reader) Blocks() (blocks []format.Block) {
	for i := range r.stripes {
		if s := &r.stripes[i]; s.rows > 0 && !r.excludes(s) {
			blocks = append(blocks, format.Block{Start: s.offset, Length: s.footerOffset - s.offset, Rows: s.rows})
		}
	}
	return blocks
}

func (r *reader) start(s *stripe) error {
	r.offset, r.stripeRows, r.row = s.offset, s.rows, 0
	if len(r.outputs) == 0 {
		return nil
	}
	for i := range r.outputs {
		r.outputs[i].next = 0
	}
	encodings, zone, err := r.placeStreams(s)
	for id := 0; id < len(r.columns) && err == nil; id++ {
		if c := r.columns[id]; c != nil {
			err = c.start(encodings[id][0], encodings[id][1], zone)
		}
	}
	return err
}

// placeStreams points the wanted columns at their streams. It returns each column's encoding
// and the size of its dictionary, and the writer's zone.
func (r *reader) placeStreams(s *stripe) (encodings [][2]int64, zone *time.Location, err error) {
	footer, err := r.tail.readAll(r.req.File, s.footerOffset, s.footerSize)
	if err != nil {
		return nil, nil, err
	}
	for _, c := range r.columns {
		for kind := 0; c != nil && kind < streamKinds; kind++ {
			c.streams[kind].reset(r.tail, r.req.File, 0, 0)
		}
	}
	var p parser
	offset, zoneName := s.offset, ""
	for id, f := range p.fields(footer) {
		switch id {
		case 1:
			n := p.numbers(f.bytes)
			if kind, column := n[1], n[2]; kind < streamKinds && column < int64(len(r.columns)) && r.columns[column] != nil {
				r.columns[column].streams[kind].reset(r.tail, r.req.File, offset, n[3])
			}
			offset = min(offset+n[3], s.footerOffset+1)
		case 2:
			n := p.numbers(f.bytes)
			encodings = append(encodings, [2]int64{n[1], n[2]})
		case 3:
			zoneName = string(f.bytes)
		}
	}
	if p.failed || offset > s.footerOffset || len(encodings) < len(r.columns) {
		return nil, nil, columnar.Damaged("a stripe's footer is malformed")
	}
	zone = types.Zone(r.req.Conf)
	if zoneName != "" && slices.ContainsFunc(r.columns, func(c *column) bool { return c != nil && c.kind == types.KindTimestamp }) {
		zone, err = types.LoadZone(zoneName)
	}
	return encodings, zone, err
}

// load brings a column to the batch at hand, decoding and dropping any that it has missed.
func (r *reader) load(out *output) error {
	for end := r.row + int64(r.rows); out.next < end; {
		n := r.rows
		if out.next < r.row {
			n = int(min(r.row-out.next, vector.DefaultBatchSize))
		}
		if err := out.column.load(n); err != nil {
			return out.named(err)
		}
		out.next += int64(n)
	}
	return nil
}

func (r *reader) Column(i int, rows vector.Selection) (*vector.Vector, error) {
	out := &r.outputs[i]
	if out.column == nil {
		return columnar.Absent(out.absent, r.req.Columns[i], r.offset, r.rows, rows), nil
	}
	if err := r.load(out); err != nil {
		return nil, err
	}
	return out.column.vector(rows), nil
}

// Codes implements [format.DictionaryReader].
func (r *reader) Codes(i int, rows vector.Selection) (*format.Dictionary, []int32, error) {
	out := &r.outputs[i]
	if out.column == nil || !out.column.isCoded {
		return nil, nil, nil
	}
	if err := r.load(out); err != nil {
		return nil, nil, err
	}
	dictionary, codes := out.column.lookup.Codes(out.column.codes, &out.column.present, rows)
	return dictionary, codes, nil
}

func (r *reader) Close() error {
	for _, c := range r.columns {
		for kind := 0; c != nil && kind < streamKinds; kind++ {
			c.streams[kind].release()
		}
	}
	return nil
}
