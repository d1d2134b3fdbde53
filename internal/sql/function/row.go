package function

import (
	"iter"

	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

func elements(list *vector.Vector, i int) iter.Seq[int] {
	span := list.Spans[i]
	return func(yield func(int) bool) {
		for e := int(span.Start); e < int(span.End()) && yield(e); e++ {
		}
	}
}

func decimalAt(v *vector.Vector, i int) types.Int128 {
	if len(v.Wides) > 0 {
		return v.Wides[i]
	}
	return types.Widen(v.Ints[i])
}
