package bind

import (
	"context"

	"github.com/howdah-mr/howdah/internal/sql/syntax"
)

// CheckPart returns the error that binding would give for one part of a statement whatever the
// tables are. It reads no catalog, and does not look at the parts within.
func (env *Env) CheckPart(ctx context.Context, part syntax.Node) error {
	_, err := run(ctx, env, func(b *binder) (none struct{}) {
		switch p := part.(type) {
		case *syntax.Call:
			b.kindOf(p)
			if f := env.Functions.Lookup(p.Name); f != nil && f.NeedsJava() && env.Macros[p.Name] == nil {
				b.call(p, p.Name)
			}
		case *syntax.Transform:
			checkClass(p, "RECORDWRITER", p.RecordWriter, "TextRecordWriter")
			checkClass(p, "RECORDREADER", p.RecordReader, "TextRecordReader")
			scriptFormat(p.Input)
			scriptFormat(p.Output)
		case *syntax.Table:
			if len(p.Properties) > 0 {
				b.table(p)
			}
		}
		return none
	})
	return err
}

// NullOrderIsSet reports whether a setting, and not the Hive version, decides where NULL sorts.
func (env *Env) NullOrderIsSet() bool {
	_, set := nullsLast.Lookup(env.Conf)
	return set
}
