package function

import (
	"errors"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

// evaluate calls a function on columns of one row.
func evaluate(t *testing.T, name string, list []*types.Type, values ...types.Value) (*types.Type, types.Value, error) {
	env, args := testEnv(), make([]Arg, len(list))
	for i := range list {
		args[i].Type = list[i]
	}
	s, err := (*Registry)(nil).Resolve(env, name, args)
	if err != nil {
		t.Fatal(err)
	}
	for i := range values {
		if values[i], err = CastValue(env, values[i], list[i], s.Params[i]); err != nil {
			t.Fatal(err)
		}
	}
	value, err := s.Eval(values...)
	return s.Result, value, err
}

// randomExact returns an integer or decimal with any number of digits, and its exact value.
func randomExact(r *rand.Rand) (*types.Type, types.Value, *big.Rat) {
	precision := 1 + r.IntN(types.MaxPrecision)
	t := types.Decimal(precision, r.IntN(precision+1))
	_, digits := types.Int128{Lo: r.Uint64(), Hi: r.Int64()}.QuoRem(types.Pow10(r.IntN(precision + 1)))
	value := types.DecimalValue(t, digits.NegIf(r.IntN(2) == 0))
	if r.IntN(3) == 0 {
		t = oneOf(r, types.TinyInt, types.Int, types.BigInt)
		value = types.Value{Int: wrap(int64(r.Uint64()), t) >> r.IntN(types.IntBits(t.Kind))}
	}
	exact, _ := new(big.Rat).SetString(types.Format(t, value))
	return t, value, exact
}

func TestArithmeticAgreesWithRationals(t *testing.T) {
	r := rand.New(rand.NewPCG(*seed, 1))
	remainder := func(z, x, y *big.Rat) *big.Rat {
		z.Quo(x, y)
		return z.Sub(x, z.Mul(y, z.SetInt(new(big.Int).Quo(z.Num(), z.Denom()))))
	}
	operators := map[string]func(z, x, y *big.Rat) *big.Rat{"+": (*big.Rat).Add, "-": (*big.Rat).Sub, "*": (*big.Rat).Mul, "/": (*big.Rat).Quo, "%": remainder}
	for range 5000 {
		ta, a, x := randomExact(r)
		tb, b, y := randomExact(r)
		for name, operator := range operators {
			result, got, err := evaluate(t, name, []*types.Type{ta, tb}, a, b)
			if isFloating(result) || y.Sign() == 0 && got.Null {
				continue
			}
			exact := operator(new(big.Rat), x, y).FloatString(result.Scale)
			if want, fits := types.ParseValue(result, exact); fits && (err != nil || !got.Equal(want)) || !fits && !errors.Is(err, ErrOverflow) {
				t.Fatalf("%s %s %s %s %s = %s, %v; want %s as %s", ta, types.Format(ta, a), name, tb, types.Format(tb, b), types.Format(result, got), err, exact, result)
			}
		}
	}
}

func TestComparisonsAreExact(t *testing.T) {
	r := rand.New(rand.NewPCG(*seed, 2))
	for range 5000 {
		ta, a, x := randomExact(r)
		tb, b, y := randomExact(r)
		if r.IntN(2) == 0 && ta.Precision < types.MaxPrecision { // text that is the same number, or very near it
			y = new(big.Rat).Add(x, new(big.Rat).SetFrac(big.NewInt(r.Int64N(3)-1), bigPow10(r.IntN(50))))
			tb, b = types.String, types.Value{Text: y.FloatString(50)}
		}
		for name, want := range map[string]bool{"=": x.Cmp(y) == 0, "<": x.Cmp(y) < 0, "<=": x.Cmp(y) <= 0} {
			if _, got, err := evaluate(t, name, []*types.Type{ta, tb}, a, b); err != nil || !got.Equal(types.BoolValue(want)) {
				t.Fatalf("%s %s %s %s %s is %v, %v", ta, types.Format(ta, a), name, tb, types.Format(tb, b), got, err)
			}
		}
	}
}

func TestRoundingFollowsPrintedDigits(t *testing.T) {
	r := rand.New(rand.NewPCG(*seed, 3))
	for range 20000 {
		f, places := float64(r.Int64N(2_000_001)-1_000_000)/oneOf(r, 8, 1e3, 1e5, 7, 1e-9), r.IntN(6)
		printed, _ := new(big.Rat).SetString(strconv.FormatFloat(f, 'f', -1, 64))
		if want, _ := strconv.ParseFloat(printed.FloatString(places), 64); halfUp.float(f, places) != want {
			t.Fatalf("round(%v, %d) = %v, want %v", f, places, halfUp.float(f, places), want)
		}
	}
}

func TestSumsOfFewGroupsAgreeWithPlainAddition(t *testing.T) {
	const n, groupCount = 5003, 5
	r := rand.New(rand.NewPCG(*seed, 4))
	for _, bits := range []int{8, 43, 44, 50} {
		values, groups := vector.New(types.BigInt), make([]int32, n)
		var sums, counts [groupCount]int64
		for i := range groups {
			g, x := r.Int32N(groupCount), oneOf(r, -1<<bits, 1<<bits-1, r.Int64N(1<<bits))
			groups[i], values.Ints, sums[g], counts[g] = g, append(values.Ints, x), sums[g]+x, counts[g]+1
		}
		for name, want := range map[string][groupCount]int64{"sum": sums, "count": counts} {
			a, _ := (*Registry)(nil).ResolveAggregate(testEnv(), name, []Arg{{Type: types.BigInt}})
			accumulator, out := a.New(), vector.New(a.Result)
			accumulator.Grow(groupCount)
			accumulator.Update(groups, []*vector.Vector{values}, n)
			if err := accumulator.Result(out, 0, groupCount); err != nil || [groupCount]int64(out.Ints) != want {
				t.Errorf("%s of %d bits: got %v, %v; want %v", name, bits, out.Ints, err, want)
			}
		}
	}
}
