package syntax

import "reflect"

// Walk calls visit with a pointer to each part of a statement, parents first. Unlike [Inspect] it
// enters queries and clauses. It goes by reflection, so that no new field can be forgotten.
func Walk(s Statement, visit func(part any)) {
	ours := reflect.TypeFor[Pos]().PkgPath()
	var walk func(reflect.Value)
	walk = func(v reflect.Value) {
		switch kind := v.Kind(); {
		case kind == reflect.Pointer, kind == reflect.Interface:
			walk(v.Elem())
		case kind == reflect.Slice:
			for i := range v.Len() {
				walk(v.Index(i))
			}
		case kind == reflect.Struct && v.Type().PkgPath() == ours:
			visit(v.Addr().Interface())
			for i := range v.NumField() {
				walk(v.Field(i))
			}
		}
	}
	walk(reflect.ValueOf(s))
}

// After returns the position that follows text, when text starts at p.
func (p Pos) After(text string) Pos { return p.advance(text) }
