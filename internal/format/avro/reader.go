package avro

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/howdah-mr/howdah/internal/conf"
	"github.com/howdah-mr/howdah/internal/format"
	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

// These apply to a file that does not say how it was written.
var (
	skipConversion   = conf.Bool("hive.avro.timestamp.skip.conversion", false, "Whether timestamps in old Avro files are UTC, not in the session's zone.")
	legacyConversion = conf.Bool("hive.avro.timestamp.legacy.conversion.enabled", true, "Whether old Avro files follow java.util.TimeZone's rules.")
	prolepticDefault = conf.Bool("hive.avro.proleptic.gregorian.default", false, "Whether early dates in old Avro files are Gregorian, not Julian.")
)

func clockOf(metadata map[string]string, cfg *conf.Conf) (clock format.Clock, err error) {
	flag := func(key string, fallback bool) bool {
		if value, ok := metadata[key]; ok {
			return strings.EqualFold(value, "true")
		}
		return fallback
	}
	zone, hasZone := metadata[zoneKey]
	clock = format.Clock{
		Zone: types.Zone(cfg), Legacy: flag(legacyKey, !hasZone && legacyConversion.Get(cfg)), Hybrid: !flag(prolepticKey, prolepticDefault.Get(cfg)),
	}
	if hasZone {
		clock.Zone, err = types.LoadZone(zone)
	} else if skipConversion.Get(cfg) {
		clock.Zone = time.UTC
	}
	return clock, err
}

func (f *files) Open(req *format.Request) (format.Reader, error) {
	if err := f.Check(req.File); err != nil || req.File.Size() == 0 {
		return format.NewRowReader(f.columns, req, func(*vector.Batch) error { return nil }, nil), err
	}
	c, err := openContainer(req.File, req.Start, req.Length)
	if err != nil {
		return nil, err
	}
	written, err := parseRecord(c.metadata[schemaKey])
	if err != nil {
		return nil, err
	}
	m := matcher{tooLarge: func(t *types.Type) {
		req.Problems.Add(1, func() format.Problem {
			return format.Problem{Path: req.Path, Offset: c.offset, Line: -1, What: "a number does not fit " + t.String()}
		})
	}}
	if m.clock, err = clockOf(c.metadata, req.Conf); err != nil {
		return nil, err
	}
	wanted, offsetColumn := make([]types.Field, len(req.Columns)), slices.Index(req.Columns, format.OffsetColumn)
	for i, position := range req.Columns {
		if i != offsetColumn {
			wanted[i] = f.columns[position]
		}
	}
	readRow, err := m.record(written, f.schema, wanted)
	if err != nil {
		return nil, err
	}
	return format.NewRowReader(f.columns, req, func(b *vector.Batch) error {
		for _, v := range b.Columns {
			v.Grow(req.BatchRows())
		}
		rows := 0
		for size := 0; rows < req.BatchRows() && size < maxBatchBytes; rows++ {
			if ok, err := c.nextRecord(); err != nil {
				return err
			} else if !ok {
				break
			}
			size += len(c.block.data)
			if readRow(&c.block, b.Columns, rows); c.block.err != nil {
				return fmt.Errorf("the block at byte %d: %w", c.offset, c.block.err)
			}
			if size -= len(c.block.data); offsetColumn >= 0 {
				b.Columns[offsetColumn].Ints[rows] = c.offset
			}
		}
		b.Rows = req.BatchRows()
		b.Truncate(rows)
		return nil
	}, nil), nil
}

// maxBatchBytes ends a batch of large rows early.
const maxBatchBytes = 16 << 20

// A decoder reads one value into row i of v.
type decoder func(in *input, v *vector.Vector, i int)

// A matcher makes decoders from a file's schema, the table's schema (which may be nil) and a column's type.
type matcher struct {
	clock    format.Clock
	tooLarge func(*types.Type)
}

func (s *schema) field(name string) (field, bool) {
	if s != nil {
		for _, f := range s.fields {
			if strings.EqualFold(f.name, name) {
				return f, true
			}
		}
	}
	return field{}, false
}

// record decodes the fields that are wanted, in which those without a type are passed over.
func (m matcher) record(written, declared *schema, wanted []types.Field) (func(in *input, columns []*vector.Vector, i int), error) {
	type step struct {
		schema *schema
		column int
		decode decoder // nil to skip the field
	}
	steps := make([]step, len(written.fields))
	for k, f := range written.fields {
		steps[k].schema = f.schema
	}
	for column, want := range wanted {
		if want.Type == nil {
			continue
		}
		own, _ := declared.field(want.Name)
		k := slices.IndexFunc(written.fields, func(f field) bool { return strings.EqualFold(f.name, want.Name) })
		if k < 0 {
			k = slices.IndexFunc(written.fields, func(f field) bool { return slices.Contains(own.aliases, f.name) })
		}
		var err error
		if k >= 0 && steps[k].decode == nil {
			steps[k].column = column
			steps[k].decode, err = m.value(written.fields[k].schema, own.schema, want.Type)
		} else {
			var decode decoder
			decode, err = m.fallback(own, want.Type)
			steps = append(steps, step{column: column, decode: decode})
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", want.Name, err)
		}
	}
	return func(in *input, columns []*vector.Vector, i int) {
		for _, s := range steps {
			if s.decode != nil {
				s.decode(in, columns[s.column], i)
			} else {
				in.skip(s.schema, 0)
			}
		}
	}, nil
}

func setNull(_ *input, v *vector.Vector, i int) { v.SetNull(i) }

// fallback supplies a field that the file lacks: its default, or NULL.
func (m matcher) fallback(f field, t *types.Type) (decoder, error) {
	if f.fallback == nil || string(f.fallback) == "null" {
		return setNull, nil
	}
	encoded, err := appendDefault(nil, f.schema, f.fallback, 0)
	if err != nil {
		return nil, fmt.Errorf("its default %s does not suit its type: %w", f.fallback, err)
	}
	decode, err := m.value(f.schema, f.schema, t)
	return func(_ *input, v *vector.Vector, i int) { decode(&input{data: encoded}, v, i) }, err
}

func (m matcher) value(written, declared *schema, t *types.Type) (decoder, error) {
	if declared != nil && len(declared.alternatives()) == 1 {
		declared = declared.alternatives()[0]
	}
	switch {
	case written.kind == "null":
		return setNull, nil
	case written.kind == "union":
		return m.union(written, declared, t)
	case t.Kind == types.KindUnion:
		return m.alternative(written, t)
	case written.kind == "record" && t.Kind == types.KindStruct:
		decode, err := m.record(written, declared, t.Fields)
		return func(in *input, v *vector.Vector, i int) { decode(in, v.Children, i) }, err
	case written.kind == "array" && t.Kind == types.KindArray, written.kind == "map" && t.Kind == types.KindMap && t.Fields[0].Type.IsText():
		if declared != nil {
			declared = declared.items
		}
		item, err := m.value(written.items, declared, t.Fields[len(t.Fields)-1].Type)
		if t.Kind == types.KindMap {
			return mapOf(written.items, item), err
		}
		return arrayOf(item), err
	}
	if decode := m.primitive(written, t); decode != nil {
		return decode, nil
	}
	return nil, fmt.Errorf("the file has %s, which cannot be read as %s", strings.TrimSpace(written.kind+" "+written.logical), t)
}

// union fails only at a value whose branch does not suit t, unless none does.
func (m matcher) union(written, declared *schema, t *types.Type) (decoder, error) {
	branches := make([]decoder, len(written.branches))
	for k, branch := range written.branches {
		var err error
		if branches[k], err = m.value(branch, declared, t); err != nil && len(written.alternatives()) == 1 {
			return nil, err
		} else if err != nil {
			branches[k] = func(in *input, _ *vector.Vector, _ int) { in.fail(err) }
		}
	}
	return func(in *input, v *vector.Vector, i int) {
		if k := in.index(len(branches)); k >= 0 {
			branches[k](in, v, i)
		}
	}, nil
}

// alternative reads a value as that alternative of the union t which has its type, or else the first that can hold it.
func (m matcher) alternative(written *schema, t *types.Type) (decoder, error) {
	own, err := written.hiveType()
	if err != nil {
		return nil, err
	}
	options := t.Fields[1:]
	tag := slices.IndexFunc(options, func(f types.Field) bool { return f.Type.Equal(own) })
	if tag < 0 {
		tag = max(0, slices.IndexFunc(options, func(f types.Field) bool {
			_, err := m.value(written, nil, f.Type)
			return err == nil
		}))
	}
	decode, err := m.value(written, nil, options[tag].Type)
	return func(in *input, v *vector.Vector, i int) {
		v.Children[0].Ints[i] = int64(tag)
		for k, child := range v.Children[1:] {
			if k == tag {
				decode(in, child, i)
			} else {
				child.SetNull(i)
			}
		}
	}, err
}

func arrayOf(item decoder) decoder {
	return func(in *input, v *vector.Vector, i int) {
		items := v.Children[0]
		first := items.Len()
		for n := in.count(); n > 0; n = in.count() {
			items.Grow(n)
			for row := items.Len() - n; row < items.Len() && in.err == nil; row++ {
				item(in, items, row)
			}
		}
		v.Spans[i] = vector.Span{Start: uint32(first), Len: uint32(items.Len() - first)}
	}
}

// mapOf yields entries in the order of a Java HashMap, through which Hive reads them.
func mapOf(written *schema, item decoder) decoder {
	type entry struct {
		key, value []byte
		hash       uint32
	}
	var entries []entry
	return func(in *input, v *vector.Vector, i int) {
		entries = entries[:0]
		in.each(func() {
			e := entry{key: in.take(in.long()), value: in.data}
			for _, r := range string(e.key) {
				e.hash = 31*e.hash + uint32(r)
			}
			entries = append(entries, e)
			in.skip(written, 0)
		})
		buckets := uint32(16)
		for len(entries) > int(buckets)/4*3 {
			buckets *= 2
		}
		slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare((a.hash^a.hash>>16)%buckets, (b.hash^b.hash>>16)%buckets) })
		keys, values, rest := v.Children[0], v.Children[1], in.data
		first := keys.Len()
		keys.Grow(len(entries))
		values.Grow(len(entries))
		for k := 0; k < len(entries) && in.err == nil; k++ {
			keys.SetBytes(first+k, entries[k].key)
			in.data = entries[k].value
			item(in, values, first+k)
		}
		in.data, v.Spans[i] = rest, vector.Span{Start: uint32(first), Len: uint32(len(entries))}
	}
}

// primitive returns nil if values of written cannot become t.
func (m matcher) primitive(written *schema, t *types.Type) decoder {
	isInteger, isBytes := written.kind == "int" || written.kind == "long", written.kind == "bytes" || written.kind == "fixed"
	switch {
	case written.kind == "boolean" && t.Kind == types.KindBoolean:
		return func(in *input, v *vector.Vector, i int) { v.Bools[i] = in.boolean() }
	case isInteger && t.IsInteger():
		least, greatest := types.IntRange(t.Kind)
		return func(in *input, v *vector.Vector, i int) {
			if v.Ints[i] = in.long(); v.Ints[i] < least || v.Ints[i] > greatest {
				v.SetNull(i)
				m.tooLarge(t)
			}
		}
	case isInteger && t.Kind == types.KindFloat:
		return func(in *input, v *vector.Vector, i int) { v.Floats[i] = float64(float32(in.long())) }
	case isInteger && t.Kind == types.KindDouble:
		return func(in *input, v *vector.Vector, i int) { v.Floats[i] = float64(in.long()) }
	case written.kind == "float" && t.Layout() == types.LayoutFloat:
		return func(in *input, v *vector.Vector, i int) { v.Floats[i] = in.float() }
	case written.kind == "double" && t.Kind == types.KindDouble:
		return func(in *input, v *vector.Vector, i int) { v.Floats[i] = in.double() }
	case written.kind == "int" && t.Kind == types.KindDate:
		return func(in *input, v *vector.Vector, i int) { v.Ints[i] = m.clock.Date(int64(int32(in.long()))) }
	case written.kind == "long" && t.Kind == types.KindTimestamp:
		return m.timestamp(written)
	case isBytes && t.Kind == types.KindDecimal && written.logical == "decimal":
		return func(in *input, v *vector.Vector, i int) {
			if !format.SetBigDecimal(v, i, in.bytes(written), written.scale) {
				m.tooLarge(t)
			}
		}
	case (isBytes || written.kind == "string") && t.Layout() == types.LayoutBytes:
		return func(in *input, v *vector.Vector, i int) { v.SetBytes(i, t.FitText(in.bytes(written))) }
	case written.kind == "enum" && t.IsText():
		return func(in *input, v *vector.Vector, i int) {
			if k := in.index(len(written.symbols)); k >= 0 {
				v.SetBytes(i, t.FitText([]byte(written.symbols[k])))
			}
		}
	}
	return nil
}

// ticks returns how many of a timestamp's units make a second.
func (s *schema) ticks() int64 {
	switch {
	case strings.HasSuffix(s.logical, "micros"):
		return 1e6
	case strings.HasSuffix(s.logical, "nanos"):
		return 1e9
	}
	return 1e3
}

func (m matcher) timestamp(written *schema) decoder {
	clock, ticks := m.clock, written.ticks()
	if strings.HasPrefix(written.logical, "local-") {
		clock = format.Clock{Zone: time.UTC}
	}
	return func(in *input, v *vector.Vector, i int) {
		seconds, rest := types.FloorDiv(in.long(), ticks)
		v.Wides[i] = types.Instant(clock.Wall(seconds), rest*(types.NanosPerSecond/ticks))
	}
}
