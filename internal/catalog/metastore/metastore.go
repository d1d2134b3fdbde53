// Package metastore is the catalog kept by a Hive Metastore, of Hive 2.3 to 4.
//
// It keeps the fields of a record that it does not know, and never has the server move or delete
// files: as with any catalog, that is left to the driver.
package metastore

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/howdah-mr/howdah/internal/catalog"
	"github.com/howdah-mr/howdah/internal/conf"
)

var batchSize = conf.Int("hive.metastore.batch.retrieve.max", 300, "How many partitions one call to the metastore carries.", conf.Min(1))

// Catalog implements [catalog.Catalog].
type Catalog struct {
	client *client
	batch  int
}

// New returns the catalog at [URIs]. It connects when first used.
func New(cfg *conf.Conf) (*Catalog, error) {
	client, err := newClient(cfg)
	if err != nil {
		return nil, err
	}
	return &Catalog{client, batchSize.Get(cfg)}, nil
}

// Close drops the connection.
func (c *Catalog) Close() error {
	c.client.mu.Lock()
	defer c.client.mu.Unlock()
	c.client.drop()
	return nil
}

func (m method) refusal(exception int16, message string) error {
	switch exception {
	case m.notFound:
		return &refusal{message, catalog.ErrNotFound}
	case m.exists:
		return &refusal{message, catalog.ErrExists}
	}
	return &refusal{message: message}
}

// call words the errors that callers tell apart as any catalog does; subject is what they are about.
func (c *Catalog) call(ctx context.Context, subject string, m method, args ...value) (value, error) {
	result, err := c.client.call(ctx, m, args...)
	for _, kind := range []error{catalog.ErrNotFound, catalog.ErrExists} {
		if errors.Is(err, kind) {
			return result, fmt.Errorf("%s %w", subject, kind)
		}
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", subject, err)
	}
	return result, err
}

func (c *Catalog) change(ctx context.Context, subject string, m method, args ...value) error {
	_, err := c.call(ctx, subject, m, args...)
	return err
}

func sorted(names value, err error) ([]string, error) {
	return slices.Sorted(slices.Values(names.texts())), err
}

var (
	keepFiles = boolean(false)
	noCascade = boolean(false)
)

// Databases implements [catalog.Reader].
func (c *Catalog) Databases(ctx context.Context) ([]string, error) {
	return sorted(c.client.call(ctx, method{name: "get_all_databases"}))
}

// Database implements [catalog.Reader].
func (c *Catalog) Database(ctx context.Context, name string) (*catalog.Database, error) {
	reply, err := c.call(ctx, "database "+name, method{name: "get_database", notFound: 1}, text(name))
	if err != nil {
		return nil, err
	}
	return readDatabase(reply.fields), nil
}

// CreateDatabase implements [catalog.Catalog].
func (c *Catalog) CreateDatabase(ctx context.Context, d *catalog.Database) error {
	return c.change(ctx, "database "+d.Name, method{name: "create_database", exists: 1, once: true}, writeDatabase(d))
}

// AlterDatabase implements [catalog.Catalog].
func (c *Catalog) AlterDatabase(ctx context.Context, d *catalog.Database) error {
	return c.change(ctx, "database "+d.Name, method{name: "alter_database", notFound: 2}, text(d.Name), writeDatabase(d))
}

// DropDatabase implements [catalog.Catalog].
func (c *Catalog) DropDatabase(ctx context.Context, name string) error {
	return c.change(ctx, "database "+name, method{name: "drop_database", notFound: 1, once: true}, text(name), keepFiles, noCascade)
}

// Tables implements [catalog.Reader].
func (c *Catalog) Tables(ctx context.Context, database string) ([]string, error) {
	if _, err := c.Database(ctx, database); err != nil { // a missing one would list as empty
		return nil, err
	}
	return sorted(c.call(ctx, "database "+database, method{name: "get_all_tables"}, text(database)))
}

// Table implements [catalog.Reader].
func (c *Catalog) Table(ctx context.Context, database, name string) (*catalog.Table, error) {
	// Without this capability the server hides insert-only tables, which we want to refuse by name.
	const insertOnlyTables = 2
	capabilities := object(record{1: list(thrift.I32, []int64{insertOnlyTables}, i32)})
	request := object(record{1: text(database), 2: text(name), 3: capabilities})
	reply, err := c.call(ctx, "table "+database+"."+name, method{name: "get_table_req", notFound: 2}, request)
	if err != nil {
		return nil, err
	}
	t := readTable(reply.fields[1].fields)
	return t, c.loadConstraints(ctx, t)
}

// CreateTable implements [catalog.Catalog].
func (c *Catalog) CreateTable(ctx context.Context, t *catalog.Table) (err error) {
	if _, err := c.Database(ctx, t.Database); err != nil {
		return err
	}
	supported := false
	if len(t.Constraints) > 0 {
		if _, supported, err = c.storedConstraints(ctx, t); err != nil {
			return err
		}
	}
	if t, err = divideConstraints(t, supported); err != nil {
		return err
	}
	created := object(writeTable(t).with(record{tableIDField: {}}))
	if err := c.change(ctx, "table "+t.String(), method{name: "create_table", exists: 1, once: true}, created); err != nil {
		return err
	}
	if err := c.addConstraints(ctx, t, nil); err != nil {
		return errors.Join(err, c.DropTable(ctx, t))
	}
	return nil
}

// translatedProperty marks a managed table that Hive 4 made external. The server moves its files when it is renamed.
const translatedProperty = "TRANSLATED_TO_EXTERNAL"

// AlterTable implements [catalog.Catalog].
func (c *Catalog) AlterTable(ctx context.Context, database, name string, t *catalog.Table) error {
	old, err := c.Table(ctx, database, name)
	if err != nil {
		return err
	}
	stored, supported, err := c.storedConstraints(ctx, old)
	if err != nil {
		return err
	}
	if t, err = divideConstraints(t, supported); err != nil {
		return err
	}
	if err := c.dropConstraints(ctx, old, stored, t.Constraints); err != nil {
		return err
	}
	alter := func(from, to *catalog.Table) error {
		m := method{name: "alter_table", once: from.String() != to.String()}
		return c.change(ctx, "table "+from.String(), m, text(from.Database), text(from.Name), object(writeTable(to)))
	}
	if t.String() != old.String() && t.Flag(translatedProperty) {
		plain := t.Clone()
		delete(plain.Parameters, translatedProperty)
		if err := alter(old, plain); err != nil {
			return err
		}
		old = plain
	}
	if err := alter(old, t); err != nil {
		return err
	}
	return c.addConstraints(ctx, t, stored)
}

// DropTable implements [catalog.Catalog].
func (c *Catalog) DropTable(ctx context.Context, t *catalog.Table) error {
	return c.change(ctx, "table "+t.String(), method{name: "drop_table", notFound: 1, once: true}, text(t.Database), text(t.Name), keepFiles)
}

// PartitionNames implements [catalog.Reader].
func (c *Catalog) PartitionNames(ctx context.Context, t *catalog.Table) ([]string, error) {
	const all = -1
	return sorted(c.call(ctx, "table "+t.String(), method{name: "get_partition_names"}, text(t.Database), text(t.Name), i16(all)))
}

// Partitions implements [catalog.Reader].
func (c *Catalog) Partitions(ctx context.Context, t *catalog.Table, names []string) ([]*catalog.Partition, error) {
	found := make(map[string]*catalog.Partition, len(names))
	for batch := range slices.Chunk(names, c.batch) {
		m := method{name: "get_partitions_by_names", notFound: 2}
		reply, err := c.call(ctx, "table "+t.String(), m, text(t.Database), text(t.Name), texts(batch))
		if err != nil {
			return nil, err
		}
		for _, item := range reply.items {
			p, err := readPartition(item.fields)
			name := t.PartitionName(p.Values)
			if err != nil && t.Unusable == nil {
				return nil, fmt.Errorf("partition %s of %s: %w", name, t, err)
			}
			found[name] = p
		}
	}
	var partitions []*catalog.Partition
	for _, name := range names {
		if p := found[name]; p != nil {
			partitions = append(partitions, p)
		}
	}
	return partitions, nil
}

// PutPartitions implements [catalog.Catalog].
func (c *Catalog) PutPartitions(ctx context.Context, t *catalog.Table, partitions []*catalog.Partition) error {
	for batch := range slices.Chunk(partitions, c.batch) {
		err := c.putBatch(ctx, t, batch)
		if errors.Is(err, catalog.ErrExists) { // another client has just added one, or we did before a reply was lost
			err = c.putBatch(ctx, t, batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Catalog) putBatch(ctx context.Context, t *catalog.Table, batch []*catalog.Partition) error {
	nameOf := func(p *catalog.Partition) string { return t.PartitionName(p.Values) }
	names := make([]string, len(batch))
	for i, p := range batch {
		names[i] = nameOf(p)
	}
	existing, err := c.Partitions(ctx, t, names)
	if err != nil {
		return err
	}
	exists := map[string]bool{}
	for _, p := range existing {
		exists[nameOf(p)] = true
	}
	altered, added := value{kind: thrift.LIST, item: thrift.STRUCT}, value{kind: thrift.LIST, item: thrift.STRUCT}
	for i, p := range batch {
		if exists[names[i]] {
			altered.items = append(altered.items, writePartition(t, p))
		} else {
			added.items = append(added.items, writePartition(t, p))
		}
	}
	subject := "a partition of " + t.String()
	if len(added.items) > 0 {
		err = c.change(ctx, subject, method{name: "add_partitions", exists: 2}, added)
	}
	if err == nil && len(altered.items) > 0 {
		err = c.change(ctx, subject, method{name: "alter_partitions"}, text(t.Database), text(t.Name), altered)
	}
	return err
}

// DropPartitions implements [catalog.Catalog].
func (c *Catalog) DropPartitions(ctx context.Context, t *catalog.Table, names []string) error {
	ifExists, needResult := boolean(true), boolean(false)
	for batch := range slices.Chunk(names, c.batch) {
		request := record{1: text(t.Database), 2: text(t.Name), 3: object(record{1: texts(batch)}), 4: keepFiles, 5: ifExists, 8: needResult}
		if err := c.change(ctx, "table "+t.String(), method{name: "drop_partitions_req", notFound: 1}, object(request)); err != nil {
			return err
		}
	}
	return nil
}
