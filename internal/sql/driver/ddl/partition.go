package ddl

import (
	"context"
	"slices"

	"github.com/howdah-mr/howdah/internal/catalog"
	"github.com/howdah-mr/howdah/internal/fs"
	"github.com/howdah-mr/howdah/internal/sql/driver/warehouse"
	"github.com/howdah-mr/howdah/internal/sql/syntax"
)

func (e *Env) addPartitions(ctx context.Context, t *catalog.Table, dir fs.Path, s *syntax.AlterTable, action *syntax.AddPartitions) error {
	var wanted []*catalog.Partition
	for _, given := range action.Partitions {
		values, err := e.newValues(ctx, s, t, given.Spec)
		if err != nil {
			return err
		}
		p := NewPartition(t, dir, values)
		if err := e.locatePartition(s, t, dir, p, given.Location); err != nil {
			return err
		}
		wanted = append(wanted, p)
	}
	added, clash, err := e.absent(ctx, t, wanted)
	if err != nil {
		return err
	}
	if clash != "" && !action.IfNotExists {
		return Refuse(s, "%s already has the partition %s; use ADD IF NOT EXISTS to keep it", t, clash)
	}
	if !t.IsView() {
		dirs, err := e.partitionDirs(added)
		if err != nil {
			return err
		}
		for _, dir := range dirs {
			if _, err := warehouse.MakeDir(dir); err != nil {
				return err
			}
		}
	}
	return e.Catalog.PutPartitions(ctx, t, added)
}

// locatePartition applies a LOCATION clause, which as in Hive is relative to the table's directory.
func (e *Env) locatePartition(at syntax.Node, t *catalog.Table, dir fs.Path, p *catalog.Partition, location string) error {
	scheme, _, name := fs.SplitURI(location)
	switch {
	case location == "":
		return nil
	case t.IsView():
		return Refuse(at, "a partition of the view %s cannot have a LOCATION", t)
	case scheme == "" && name[0] != '/':
		p.Location = dir.Join(name).String()
		return nil
	}
	return e.relocate(&p.Location, location)
}

// absent returns those of wanted that t lacks, each once, and the name of one of the others.
func (e *Env) absent(ctx context.Context, t *catalog.Table, wanted []*catalog.Partition) (fresh []*catalog.Partition, clash string, err error) {
	names := partitionNames(t, wanted)
	existing, err := e.Catalog.Partitions(ctx, t, names)
	seen := map[string]bool{}
	for _, name := range partitionNames(t, existing) {
		seen[name] = true
	}
	for i, name := range names {
		if seen[name] {
			clash = name
		} else {
			fresh, seen[name] = append(fresh, wanted[i]), true
		}
	}
	return fresh, clash, err
}

func partitionNames(t *catalog.Table, partitions []*catalog.Partition) []string {
	names := make([]string, len(partitions))
	for i, p := range partitions {
		names[i] = t.PartitionName(p.Values)
	}
	return names
}

func (e *Env) renamePartition(ctx context.Context, t *catalog.Table, dir fs.Path, s *syntax.AlterTable, to syntax.PartitionSpec) error {
	old, err := e.onePartition(ctx, s, t, s.Partition)
	if err != nil {
		return err
	}
	renamed := old.Clone()
	if renamed.Values, err = e.newValues(ctx, s, t, to); err != nil {
		return err
	}
	return e.movePartitions(ctx, s, partitionMove{
		from: t, to: t, fromDir: dir, toDir: dir, withFiles: OwnsFiles(t),
		old: []*catalog.Partition{old}, moved: []*catalog.Partition{renamed},
	})
}

// A partitionMove turns the old partitions of one table into the moved ones of another, or of the same.
type partitionMove struct {
	from, to       *catalog.Table
	fromDir, toDir fs.Path
	old, moved     []*catalog.Partition
	withFiles      bool
}

func (e *Env) movePartitions(ctx context.Context, at syntax.Node, m partitionMove) error {
	if _, clash, err := e.absent(ctx, m.to, m.moved); err != nil {
		return err
	} else if clash != "" {
		return Refuse(at, "%s already has the partition %s", m.to, clash)
	}
	change := e.Change(m.toDir, nil)
	if m.fromDir != m.toDir {
		change.Involve(m.fromDir)
	}
	var vacated []fs.Path
	if m.withFiles {
		var err error
		if vacated, err = e.partitionDirs(m.old); err != nil {
			return err
		}
	}
	for i, from := range vacated {
		to := m.toDir.Join(m.to.PartitionName(m.moved[i].Values))
		m.moved[i].Location = to.String()
		if err := change.MoveDir(from, to); err != nil {
			return err
		}
	}
	change.PutPartitions(m.to, m.moved)
	change.DropPartitions(m.from, partitionNames(m.from, m.old))
	if err := change.Commit(ctx); err != nil {
		return err
	}
	pruneParents(m.fromDir, vacated)
	return nil
}

func (e *Env) exchangePartitions(ctx context.Context, s *syntax.AlterTable, action *syntax.ExchangePartition) (err error) {
	m := partitionMove{withFiles: true}
	for settled := false; !settled; {
		if settled, err = e.lockPair(ctx, &m, action.From, s.Name); err != nil {
			return err
		}
	}
	if !SameColumns(m.from.Columns, m.to.Columns) || !SameColumns(m.from.PartitionKeys, m.to.PartitionKeys) {
		return Refuse(s, "%s and %s must have the same columns and partition columns to exchange partitions", m.to, m.from)
	}
	if m.from.Temporary != m.to.Temporary {
		return Refuse(s, "a temporary table cannot exchange partitions with a permanent one")
	}
	for i, key := range m.from.PartitionKeys[:min(len(action.Spec), len(m.from.PartitionKeys))] {
		if !slices.ContainsFunc(action.Spec, func(v syntax.PartitionValue) bool { return v.Column == key.Name }) {
			return Refuse(action.Spec[i], "PARTITION must give the first partition columns, and lacks %s", key.Name)
		}
	}
	if m.old, err = e.somePartitions(ctx, s, m.from, action.Spec); err != nil {
		return err
	}
	for _, p := range m.old {
		m.moved = append(m.moved, p.Clone())
	}
	return e.movePartitions(ctx, s, m)
}

// lockPair fills in and locks m's two tables, and reports whether they stayed as they were meanwhile.
func (e *Env) lockPair(ctx context.Context, m *partitionMove, from, to syntax.Name) (settled bool, err error) {
	e.UnlockAll()
	if m.to, m.toDir, err = e.TableWithFiles(ctx, to); err != nil {
		return false, err
	}
	if m.from, m.fromDir, err = e.TableWithFiles(ctx, from); err != nil {
		return false, err
	}
	if err := e.LockAll(ctx, map[fs.Path]warehouse.Mode{m.fromDir: warehouse.Exclusive, m.toDir: warehouse.Exclusive}); err != nil {
		return false, err
	}
	return e.Unchanged(ctx, m.from, m.to)
}

// TableWithFiles returns the named table, whose files the statement will write, and its directory.
func (e *Env) TableWithFiles(ctx context.Context, name syntax.Name) (*catalog.Table, fs.Path, error) {
	t, err := e.Table(ctx, name)
	if err != nil {
		return nil, fs.Path{}, err
	}
	if t.IsView() {
		return nil, fs.Path{}, Refuse(name, "%s is a view, which has no files of its own", t)
	}
	if err := t.CheckUsable(); err != nil {
		return nil, fs.Path{}, Refuse(name, "%v", err)
	}
	dir, err := e.Files.Resolve(t.Location)
	return t, dir, err
}

// concatenate merges a table's or a partition's files by rewriting its rows.
func (e *Env) concatenate(ctx context.Context, s *syntax.AlterTable) error {
	t, _, err := e.TableWithFiles(ctx, s.Name)
	if err != nil {
		return err
	}
	clause, condition := "", "true"
	if len(t.PartitionKeys) > 0 || s.Partition != nil {
		p, err := e.onePartition(ctx, s, t, s.Partition)
		if err != nil {
			return err
		}
		clause, condition = partitionSQL(t, p)
	}
	_, err = e.RunText(ctx, s, "INSERT OVERWRITE TABLE %s %s SELECT %s FROM %[1]s WHERE %[4]s", QuoteTable(t), clause, QuoteNames(catalog.Names(t.Columns)), condition)
	return err
}
