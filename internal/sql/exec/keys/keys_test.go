package keys

import (
	"math"
	"slices"
	"testing"

	"github.com/howdah-mr/howdah/internal/format/formattest"
	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

var keyShapes = []string{
	"a:tinyint", "a:bigint", "a:int,b:smallint", "a:string", "a:char(1),b:varchar(2),c:boolean",
	"a:double", "a:decimal(38,2),b:string", "a:array<int>,b:struct<x:string>",
}

func eachShape(t *testing.T, test func(stored, probed *vector.Batch)) {
	t.Helper()
	for _, shape := range keyShapes {
		for seed := range uint64(8) {
			all := formattest.Random(seed, formattest.Columns(t, shape), 300)
			test(new(vector.Views).Of(all.Columns, 0, 200), new(vector.Views).Of(all.Columns, 100, 300))
		}
	}
}

func equalRows(b *vector.Batch, key *vector.Batch, row int) (rows []int32) {
	for i := range b.Rows {
		if vector.CompareRows(b.Columns, i, key.Columns, row) == 0 {
			rows = append(rows, int32(i))
		}
	}
	return rows
}

func TestTableGivesEqualKeysOneID(t *testing.T) {
	eachShape(t, func(stored, _ *vector.Batch) {
		table := NewTable(vector.Types(stored.Columns))
		var ids []int32
		for start := 0; start < stored.Rows; start += 8 {
			ids = append(ids, table.Insert(new(vector.Views).Of(stored.Columns, start, start+8).Columns, 8)...)
		}
		for row, id := range ids {
			if same := equalRows(table.Keys(), stored, row); !slices.Equal(same, []int32{id}) {
				t.Fatalf("row %d has id %d, but equals the keys %v", row, id, same)
			}
		}
	})
}

func TestIndexFindsEveryMatch(t *testing.T) {
	eachShape(t, func(stored, probed *vector.Batch) {
		index := NewIndex(stored.Columns, stored.Rows)
		for row, id := range index.Lookup(&Probe{}, probed.Columns, probed.Rows) {
			var got []int32
			switch {
			case id == Missing:
			case index.Unique():
				got = []int32{id}
			default:
				got = index.Rows(id)
			}
			if want := equalRows(stored, probed, row); !slices.Equal(got, want) {
				t.Fatalf("row %d matches %v, want %v", row, got, want)
			}
		}
	})
}

func TestFilterPassesEveryKey(t *testing.T) {
	eachShape(t, func(stored, _ *vector.Batch) {
		column := stored.Columns[0]
		filter, err := NewFilter(column.Type, int64(stored.Rows), 0, func(visit func(*vector.Vector)) error {
			visit(column)
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		passed := filter.Select(&Probe{}, column)
		for row := range stored.Rows {
			if !column.IsNull(row) && !slices.Contains(passed, int32(row)) {
				t.Fatalf("%s key %v does not pass", column.Type, column.Value(row))
			}
		}
	})
}

func TestKeysWithOneHashStayApart(t *testing.T) {
	// NaN and zero hash alike, and so do NULL and the float whose bits stand for it.
	nan, sentinel := types.Value{Float: math.NaN()}, types.Value{Float: math.Float64frombits(nullWord)}
	for _, column := range []*vector.Vector{
		vector.Of(types.Double, nan, types.Value{}, nan, types.Value{Float: math.Copysign(0, -1)}),
		vector.Of(types.Double, types.Null, sentinel, types.Null, sentinel),
	} {
		table, columns, want := NewTable([]*types.Type{column.Type}), []*vector.Vector{column}, []int32{0, 1, 0, 1}
		if got := table.Insert(columns, 4); !slices.Equal(got, want) {
			t.Errorf("%s: inserted as %v, want %v", column.Type, got, want)
		}
		if got := table.Lookup(&Probe{}, columns, 4); !slices.Equal(got, want) {
			t.Errorf("%s: found as %v, want %v", column.Type, got, want)
		}
	}
}
