package function

import (
	"fmt"

	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

// ResolveCast describes the conversion from one type to another, or says why Hive has none.
func ResolveCast(env *Env, from, to *types.Type) (*Scalar, error) {
	return nil, fmt.Errorf("cannot cast %s to %s", from, to)
}

// Cast returns the kernel of [ResolveCast].
func Cast(env *Env, from, to *types.Type) (Kernel, error) {
	s, err := ResolveCast(env, from, to)
	if err != nil {
		return nil, err
	}
	return s.NewKernel()
}

// CastValue converts one value.
func CastValue(env *Env, value types.Value, from, to *types.Type) (types.Value, error) {
	s, err := ResolveCast(env, from, to)
	if err != nil {
		return types.Null, err
	}
	return s.Eval(value)
}

// Eval runs s on one row of arguments, which already have the types of s.Params.
func (s *Scalar) Eval(args ...types.Value) (types.Value, error) {
	kernel, err := s.NewKernel()
	if err != nil {
		return types.Null, err
	}
	columns := make([]*vector.Vector, len(args))
	for i, arg := range args {
		columns[i] = vector.Of(s.Params[i], arg)
	}
	out := vector.New(s.Result)
	if err := kernel(out, columns, 1); err != nil {
		return types.Null, err
	}
	return out.Value(0), nil
}

func holdsExactly(*Env, *types.Type, Arg) bool { return false }
