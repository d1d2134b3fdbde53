package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"github.com/google/uuid"

	"github.com/howdah-mr/howdah/internal/conf"
	"github.com/howdah-mr/howdah/internal/format"
	"github.com/howdah-mr/howdah/internal/format/columnar"
	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

// meaning turns a leaf's stored values into the SQL values that they stand for.
type meaning struct {
	sqlType *types.Type
	// decode sets every row of out; nil if the stored values serve as they are.
	decode func(out, stored *vector.Vector)
	// unordered is set if the chunk's statistics do not bound the SQL values.
	unordered bool
}

// finisher turns a leaf's stored values into those of the table's type.
type finisher struct {
	meaning
	converter *columnar.Converter
	decoded   *vector.Vector
}

func (f *footer) newFinisher(e *element, want *types.Type, req *format.Request, column string) (*finisher, error) {
	m, err := f.meaningOf(e, want, req)
	if err != nil {
		return nil, err
	}
	converter, err := columnar.NewConverter(m.sqlType, want, req, column)
	return &finisher{m, converter, vector.New(m.sqlType)}, err
}

// finish returns a vector that is valid until the next call, and as long as stored is.
func (f *finisher) finish(stored *vector.Vector) *vector.Vector {
	if f.decode == nil {
		*f.decoded = *stored
		f.decoded.Type = f.sqlType
	} else {
		f.decoded.Reset(stored.Len())
		f.decoded.AddNulls(stored)
		f.decode(f.decoded, stored)
	}
	return f.converter.Convert(f.decoded)
}

// meaningOf chooses by the element, and by the table's type where that leaves a choice.
func (f *footer) meaningOf(e *element, want *types.Type, req *format.Request) (meaning, error) {
	clock, zoneErr := f.clock(req.Conf)
	switch {
	case e.logical == logicalDecimal && e.physical != boolean && e.physical != floatType && e.physical != doubleType:
		return decimalMeaning(e)
	case e.physical == int96Type:
		clock.Hybrid = clock.Hybrid || clock.Zone != nil // Hive's flag covers only dates
		return f.timestampMeaning(e, want, clock, req.Conf), zoneErr
	case e.logical == logicalTimestamp && e.physical == int64Type && e.unit > 0 && !want.IsNumeric():
		return f.timestampMeaning(e, want, format.Clock{}, req.Conf), nil
	case e.logical == logicalDate && e.physical == int32Type && clock.Hybrid:
		return meaning{sqlType: types.Date, decode: func(out, stored *vector.Vector) {
			copy(out.Ints, stored.Ints)
			columnar.GregorianDates(out.Ints)
		}}, nil
	case e.logical == logicalDate && e.physical == int32Type:
		return meaning{sqlType: types.Date}, nil
	case e.unsigned && e.physical == int32Type:
		return meaning{sqlType: types.BigInt, decode: decodeUint32}, nil
	case e.unsigned && e.physical == int64Type:
		return meaning{sqlType: types.Decimal(20, 0), decode: decodeUint64}, nil
	case e.physical == int32Type && e.bits == 8:
		return meaning{sqlType: types.TinyInt}, nil
	case e.physical == int32Type && e.bits == 16:
		return meaning{sqlType: types.SmallInt}, nil
	case e.logical == logicalFloat16 && e.physical == fixedByteArray && e.size == 2 && want.Kind != types.KindBinary:
		return meaning{sqlType: types.Float, decode: decodeFloat16}, nil
	case e.logical == logicalUUID && e.physical == fixedByteArray && e.size == 16 && want.IsText():
		return meaning{sqlType: types.String, decode: decodeUUID}, nil
	}
	return meaning{sqlType: e.storedType()}, nil
}

func decodeUint32(out, stored *vector.Vector) {
	for i, n := range stored.Ints {
		out.Ints[i] = int64(uint32(n))
	}
}

func decodeUint64(out, stored *vector.Vector) {
	for i, n := range stored.Ints {
		out.Wides[i] = types.Int128{Lo: uint64(n)}
	}
}

func decodeFloat16(out, stored *vector.Vector) {
	for i := range stored.Spans {
		if stored.IsNull(i) {
			continue
		}
		half := binary.LittleEndian.Uint16(stored.At(i))
		exponent, fraction := int(half>>10&31), float64(half&1023)
		var f float64
		switch {
		case exponent == 0:
			f = math.Ldexp(fraction, -24)
		case exponent < 31:
			f = math.Ldexp(1024+fraction, exponent-25)
		case fraction == 0:
			f = math.Inf(1)
		default:
			f = math.NaN()
		}
		out.Floats[i] = math.Copysign(f, float64(int16(half)))
	}
}

func decodeUUID(out, stored *vector.Vector) {
	for i := range stored.Spans {
		if !stored.IsNull(i) {
			out.SetText(i, uuid.UUID(stored.At(i)).String())
		}
	}
}

func decimalMeaning(e *element) (meaning, error) {
	m := meaning{sqlType: types.Decimal(e.precision, e.scale), unordered: e.physical == byteArray}
	if err := m.sqlType.Validate(); err != nil {
		return m, fmt.Errorf("the file has %s, which Hive has not: %w", m.sqlType, err)
	}
	switch {
	case e.storedType().Layout() == types.LayoutBytes:
		m.decode = decodeDecimalBytes
	case m.sqlType.Layout() == types.LayoutWide:
		return m, columnar.Damaged("a %s is stored as an integer", m.sqlType)
	}
	return m, nil
}

// decodeDecimalBytes reads big-endian two's complement.
func decodeDecimalBytes(out, stored *vector.Vector) {
	data := stored.Bytes
	for i, s := range stored.Spans {
		if rest := data[s.Start:]; s.Len-1 < 8 && len(rest) >= 8 && i < len(out.Ints) {
			out.Ints[i] = int64(binary.BigEndian.Uint64(rest)) >> ((64 - 8*s.Len) & 63)
			continue
		}
		format.SetBigDecimal(out, i, stored.At(i), out.Type.Scale)
	}
}

// julianEpoch is the Julian day number of 1970-01-01.
const julianEpoch = 2440588

// timestampMeaning follows Hive: what was shifted to UTC for writing is shifted back, into the writer's
// zone if the footer names it. Only parquet-mr shifts INT96 values; an INT64 column says whether it did.
func (f *footer) timestampMeaning(e *element, want *types.Type, clock format.Clock, cfg *conf.Conf) meaning {
	m := meaning{sqlType: types.Timestamp, unordered: e.isInstant || e.physical == int96Type}
	switch {
	case want.Kind == types.KindTimestampLocalTZ && m.unordered:
		m.sqlType, clock.Zone = want, time.UTC
	case clock.Zone != nil:
	case e.isInstant, e.physical == int96Type && (f.isFromJava() || !skipConversion.Get(cfg)):
		clock.Zone = types.Zone(cfg)
	default:
		clock.Zone = time.UTC
	}
	// Except under the old rules, Hive changes the zone in the Gregorian calendar.
	calendar := format.Clock{Zone: time.UTC, Hybrid: clock.Hybrid && !clock.Legacy}
	clock.Hybrid = clock.Hybrid && clock.Legacy
	m.decode = func(out, stored *vector.Vector) {
		for i := range out.Wides {
			if !stored.IsNull(i) {
				t := storedTime(e, stored, i)
				if calendar.Hybrid {
					t.Hi = calendar.Wall(t.Hi)
				}
				out.Wides[i] = types.Int128{Hi: clock.Wall(t.Hi), Lo: t.Lo}
			}
		}
	}
	return m
}

func storedTime(e *element, stored *vector.Vector, i int) types.Int128 {
	if e.physical == int64Type {
		seconds, rest := types.FloorDiv(stored.Ints[i], int64(time.Second/e.unit))
		return types.Instant(seconds, rest*int64(e.unit))
	}
	value := stored.At(i)
	day := int64(int32(binary.LittleEndian.Uint32(value[8:]))) - julianEpoch
	return types.Instant(day*types.SecondsPerDay, int64(binary.LittleEndian.Uint64(value)))
}
