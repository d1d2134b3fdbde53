package driver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/howdah-mr/howdah/internal/sql/driver/ddl"
	"github.com/howdah-mr/howdah/internal/sql/syntax"
)

// functionProperty, followed by a name, is the database property that holds a permanent function's class.
const functionProperty = "howdah.function."

func (d *driver) createMacro(ctx context.Context, s *syntax.CreateMacro) error {
	err := d.Binder.CheckMacro(ctx, s)
	if err == nil {
		d.session.macros[s.Name] = s
	}
	return err
}

// createFunction succeeds for a class that we lack, since many scripts declare more than they call.
func (d *driver) createFunction(ctx context.Context, s *syntax.CreateFunction) error {
	name := s.Name.Name
	if !s.Temporary {
		database, err := d.Database(ctx, s.Name, cmp.Or(s.Name.Database, d.session.database))
		if err != nil {
			return err
		}
		if _, exists := database.Parameters[functionProperty+name]; exists {
			return ddl.Refuse(s.Name, "function %s.%s already exists", database.Name, name)
		}
		if database.Parameters == nil {
			database.Parameters = map[string]string{}
		}
		database.Parameters[functionProperty+name] = s.Class
		if err := d.Catalog.AlterDatabase(ctx, database); err != nil {
			return err
		}
		name = database.Name + "." + name
	}
	if err := d.session.functions.AddClass(name, s.Class); err != nil {
		d.session.console.info("%s: a call of %s will fail: %v", s.Pos, name, err)
	}
	return nil
}

// loadFunctions adds the permanent functions to the session's, and reports whether any was new.
// It waits until a name is missed, so that other statements need not read the catalog for them.
func (d *driver) loadFunctions(ctx context.Context) (added bool) {
	names, _ := d.Catalog.Databases(ctx)
	for _, databaseName := range names {
		database, err := d.Catalog.Database(ctx, databaseName)
		if err != nil {
			continue
		}
		for key, class := range database.Parameters {
			name, ok := strings.CutPrefix(key, functionProperty)
			spellings := []string{databaseName + "." + name}
			if databaseName == d.session.database {
				spellings = append(spellings, name)
			}
			for _, spelling := range spellings {
				if ok && d.session.functions.Lookup(spelling) == nil {
					_ = d.session.functions.AddClass(spelling, class) // a call gives the error
					added = true
				}
			}
		}
	}
	return added
}

func (d *driver) dropFunction(ctx context.Context, s *syntax.Drop) (err error) {
	name := s.Name.Name
	var dropped bool
	switch {
	case s.Kind == syntax.MacroObject:
		_, dropped = d.session.macros[name]
		delete(d.session.macros, name)
	case s.Temporary:
		if dropped = d.session.functions.Drop(name); !dropped && d.session.functions.Lookup(name) != nil {
			return ddl.Refuse(s.Name, "%s is built in, so it cannot be dropped", name)
		}
	default:
		dropped, err = d.dropPermanentFunction(ctx, s.Name)
	}
	if err == nil && !dropped && !ddl.MissingIsFine(d.Conf, s.IfExists) {
		return ddl.Refuse(s.Name, "%s %s does not exist", strings.ToLower(string(s.Kind)), s.Name)
	}
	return err
}

func (d *driver) dropPermanentFunction(ctx context.Context, name syntax.Name) (bool, error) {
	database, err := d.Database(ctx, name, cmp.Or(name.Database, d.session.database))
	if err != nil || database.Parameters[functionProperty+name.Name] == "" {
		return false, err
	}
	delete(database.Parameters, functionProperty+name.Name)
	d.session.functions.Drop(database.Name + "." + name.Name)
	d.session.functions.Drop(name.Name)
	return true, d.Catalog.AlterDatabase(ctx, database)
}

func (d *driver) showFunctions(ctx context.Context, s *syntax.Show) *ddl.Listing {
	d.loadFunctions(ctx)
	names := slices.AppendSeq(d.session.functions.Names(), maps.Keys(d.session.macros))
	slices.Sort(names)
	return ddl.List("tab_name", ddl.Matching(slices.Compact(names), s.Pattern)...)
}

func (d *driver) describeFunction(ctx context.Context, s *syntax.DescribeFunction) *ddl.Listing {
	if d.session.functions.Lookup(s.Name) == nil {
		d.loadFunctions(ctx)
	}
	f := d.session.functions.Lookup(s.Name)
	switch {
	case d.session.macros[strings.ToLower(s.Name)] != nil || f != nil && f.Doc == "":
		return ddl.List("tab_name", fmt.Sprintf("There is no documentation for function '%s'", s.Name))
	case f == nil:
		return ddl.List("tab_name", fmt.Sprintf("Function '%s' does not exist.", s.Name))
	}
	text := f.Usage + " - " + f.Doc
	if s.Extended {
		others := slices.DeleteFunc(append([]string{f.Name}, f.Aliases...), func(name string) bool { return strings.EqualFold(name, s.Name) })
		if len(others) > 0 {
			text += "\nSynonyms: " + strings.Join(others, ", ")
		}
		if len(f.Examples) > 0 {
			text += "\nExample:"
		}
		for _, example := range f.Examples {
			text += "\n  > SELECT " + example.SQL + ";\n  " + strings.ReplaceAll(example.Want, "\n", "\n  ")
		}
	}
	return ddl.List("tab_name", strings.Split(text, "\n")...)
}
