package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/howdah-mr/howdah/internal/catalog"
	"github.com/howdah-mr/howdah/internal/fs"
	"github.com/howdah-mr/howdah/internal/sql/driver/ddl"
	"github.com/howdah-mr/howdah/internal/sql/driver/warehouse"
)

// A delivery is the files that one statement puts into one table or directory, all together.
type delivery struct {
	*target
	staging *warehouse.Staging
	parts   map[string]*part // by partition name, which is "" without partitions
	// consumed are files elsewhere in the table of which the new ones are copies.
	consumed []fs.Path
}

// A part is what goes into one partition.
type part struct {
	values    []string
	files     []warehouse.File
	overwrite bool
	loaded    bool // the files are the user's, so they need not have the table's columns
}

func (dv *delivery) part(values []string, overwrite bool) *part {
	name := dv.Table.PartitionName(values)
	if dv.parts[name] == nil {
		if dv.parts == nil {
			dv.parts = map[string]*part{}
		}
		dv.parts[name] = &part{values: values}
	}
	dv.parts[name].overwrite = dv.parts[name].overwrite || overwrite
	return dv.parts[name]
}

// addsOneFile reports whether dv may turn out to be a single rename, which needs no reader to leave.
func (dv *delivery) addsOneFile() bool {
	for _, p := range dv.parts {
		return len(dv.parts) == 1 && len(p.files) <= 1 && !p.overwrite && dv.create == nil && dv.consumed == nil && !dv.Table.Flag("immutable")
	}
	return false
}

var errNeedsExclusive = errors.New("the change needs the table to itself")

// publish locks the target and commits the delivery.
func (d *driver) publish(ctx context.Context, dv *delivery) error {
	if dv.directory {
		d.progress("Moving data to directory %s", dv.dir)
	} else {
		d.progress("Loading data to table %s", dv.Table)
	}
	mode := warehouse.Exclusive
	if dv.addsOneFile() {
		mode = warehouse.Shared
	}
	for {
		if err := d.Lock(ctx, dv.dir, mode); err != nil {
			return err
		}
		change, err := d.planChange(ctx, dv, mode)
		if err == nil {
			err = change.Commit(ctx)
		}
		switch {
		case errors.Is(err, errNeedsExclusive):
			mode = warehouse.Exclusive
		case mode == warehouse.Shared && errors.Is(err, fs.ErrExist): // another process took the file's name
		default:
			return err
		}
	}
}

func (d *driver) planChange(ctx context.Context, dv *delivery, mode warehouse.Mode) (*warehouse.Change, error) {
	change := d.Change(dv.dir, dv.staging)
	if dv.directory {
		if err := checkOutputDirectory(dv.target); err != nil {
			return nil, err
		}
		return change, change.Replace(dv.dir, dv.parts[""].files, true)
	}
	table, err := d.currentTarget(ctx, dv.target)
	if err != nil || table == nil {
		return change, err
	}
	names := slices.Sorted(maps.Keys(dv.parts))
	places, changed, err := d.placesOf(ctx, table, dv, names)
	if err != nil {
		return nil, err
	}
	if dv.create != nil {
		change.CreateTable(table)
	}
	change.PutPartitions(table, changed)
	ddl.ForgetStatistics(change, table, nil)
	if mode == warehouse.Shared && (change.EditsCatalog() || !dv.dir.Contains(places[0])) {
		return nil, errNeedsExclusive
	}
	for i, name := range names {
		p := dv.parts[name]
		if err := checkMutable(dv, table, places[i], p); err != nil {
			return nil, err
		}
		if p.overwrite {
			err = change.Replace(places[i], p.files, d.SkipsTrash(table, dv.dir))
		} else {
			err = change.Add(places[i], p.files)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, file := range dv.consumed {
		if dv.overwrite && places[0].Contains(file) {
			continue // it is replaced anyway
		}
		if err := change.Discard(file, true); err != nil {
			return nil, err
		}
	}
	if mode == warehouse.Shared && !change.Atomic() {
		return nil, errNeedsExclusive
	}
	return change, nil
}

// currentTarget returns the table as it is now, provided that the files still suit it. It returns
// nil if another process has meanwhile made the table of CREATE TABLE IF NOT EXISTS.
func (d *driver) currentTarget(ctx context.Context, t *target) (*catalog.Table, error) {
	if t.create != nil {
		if wanted, err := d.checkNewTable(ctx, t); !wanted {
			return nil, err
		}
		return t.Table, nil
	}
	now, err := d.Current(ctx, t.Table)
	if err != nil && !errors.Is(err, catalog.ErrNotFound) {
		return nil, err
	}
	if err != nil || now.CreateTime != t.Table.CreateTime || now.Location != t.Table.Location ||
		!sameFormat(now.Descriptor, t.Table.Descriptor) || !ddl.SameColumns(now.AllColumns(), t.Table.AllColumns()) {
		return nil, fmt.Errorf("%s was dropped, renamed or redefined while the statement ran, so nothing was written; run it again", t.Table)
	}
	return now, nil
}

// sameFormat reports whether files that were written for one descriptor can be read with the other.
func sameFormat(a, b catalog.Descriptor) bool {
	differ := func(key string) bool { return a.SerDeParameters[key] != b.SerDeParameters[key] }
	return a.InputFormat == b.InputFormat && a.SerDe == b.SerDe &&
		!slices.ContainsFunc([]string{"field.delim", "collection.delim", "mapkey.delim", "separatorChar"}, differ)
}

// placesOf returns the directory of each named part, and the partitions whose records are new or have changed.
func (d *driver) placesOf(ctx context.Context, table *catalog.Table, dv *delivery, names []string) (places []fs.Path, changed []*catalog.Partition, err error) {
	if len(table.PartitionKeys) == 0 {
		return []fs.Path{dv.dir}, nil, nil
	}
	existing := map[string]*catalog.Partition{}
	if dv.create == nil {
		found, err := d.Catalog.Partitions(ctx, table, names)
		if err != nil {
			return nil, nil, err
		}
		for _, p := range found {
			existing[table.PartitionName(p.Values)] = p
		}
	}
	for _, name := range names {
		p, place, differs := existing[name], dv.dir.Join(name), true
		if p == nil {
			p = ddl.NewPartition(table, dv.dir, dv.parts[name].values)
		} else if place, differs, err = d.reuse(table, name, p, dv.parts[name]); err != nil {
			return nil, nil, err
		}
		if places = append(places, place); differs {
			changed = append(changed, p)
		}
	}
	return places, changed, nil
}

// reuse makes an existing partition describe the files that it is about to get, and reports whether that changed it.
func (d *driver) reuse(table *catalog.Table, name string, p *catalog.Partition, incoming *part) (place fs.Path, changed bool, err error) {
	if place, err = d.Files.Resolve(p.Location); err != nil {
		return place, false, err
	}
	before, described := catalog.Encode(p), table.Descriptor
	described.Location = p.Location
	var staying []fs.Entry
	if !incoming.overwrite && (!sameFormat(p.Descriptor, described) || !ddl.SameColumns(p.Columns, described.Columns)) {
		staying, err = warehouse.Visible(place)
	}
	switch old := len(staying) > 0; {
	case err != nil:
		return place, false, err
	case old && !sameFormat(p.Descriptor, described):
		return place, false, fmt.Errorf("the files of partition %s are not in the format that %s has now, so none can be added; use OVERWRITE", name, table)
	case (old || incoming.loaded) && !ddl.SameColumns(p.Columns, described.Columns):
		described.Columns = p.Columns
		d.Warn(fmt.Sprintf("Partition %s keeps the columns that %s had when it was made; ALTER TABLE … CASCADE would bring it up to date", name, table))
	}
	p.Descriptor = described
	ddl.DropStatistics(p.Parameters)
	return place, !slices.Equal(before, catalog.Encode(p)), nil
}

func checkMutable(dv *delivery, table *catalog.Table, place fs.Path, p *part) error {
	if p.overwrite || !table.Flag("immutable") {
		return nil
	}
	old, err := warehouse.Visible(place)
	if len(old) > 0 {
		return ddl.Refuse(dv.at, "%s is immutable and %s already has data; only OVERWRITE may replace it", table, place)
	}
	return err
}

// checkNewTable reports whether CREATE TABLE … AS may go on. Files in its directory would pass for its rows.
func (d *driver) checkNewTable(ctx context.Context, t *target) (wanted bool, err error) {
	if free, err := d.NameIsFree(ctx, t.create); !free {
		return false, err
	}
	old, err := warehouse.Visible(t.dir)
	if len(old) > 0 {
		return false, ddl.Refuse(t.at, "the directory of the new table, %s, is not empty (it has %s); remove it, or give another LOCATION", t.dir, old[0].Name)
	}
	return err == nil, err
}

// checkOutputDirectory refuses to overwrite anything but the output of an earlier query or job.
func checkOutputDirectory(t *target) error {
	pending := []fs.Path{t.dir}
	for i := 0; i < len(pending); i++ {
		entries, err := warehouse.Visible(pending[i])
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if entry.IsDir && strings.HasPrefix(entry.Name, "HIVE_UNION_SUBDIR_") {
				pending = append(pending, entry.Path)
			} else if entry.IsDir || !warehouse.IsOutputName(entry.Name) {
				return ddl.Refuse(t.at, "will not overwrite %s, as %s in it is not the output of a query; name a new or empty directory", t.dir, entry.Name)
			}
		}
	}
	return nil
}
