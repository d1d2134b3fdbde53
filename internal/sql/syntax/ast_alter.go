package syntax

// An AlterAction is a pointer to one of the types in this file: what [AlterTable] does.
type AlterAction interface{ alterAction() }

// Rename is RENAME TO.
type Rename struct{ To Name }

// RenamePartition is PARTITION (…) RENAME TO PARTITION (…).
type RenamePartition struct{ To PartitionSpec }

// AddColumns is ADD COLUMNS or REPLACE COLUMNS.
type AddColumns struct {
	Replace, Cascade bool
	Columns          []ColumnDef
	Constraints      []Constraint
}

// ChangeColumn is CHANGE COLUMN.
type ChangeColumn struct {
	Old            string
	Column         ColumnDef
	Constraints    []Constraint
	First, Cascade bool
	After          string
}

// DropColumn is DROP COLUMN.
type DropColumn struct {
	Name              string
	IfExists, Cascade bool
}

// ChangePartitionColumn is PARTITION COLUMN (name type).
type ChangePartitionColumn struct{ Column ColumnDef }

// AddPartitions is ADD PARTITION.
type AddPartitions struct {
	IfNotExists bool
	Partitions  []NewPartition
}

// A NewPartition is one partition to add, with its location if one is given.
type NewPartition struct {
	Spec     PartitionSpec
	Location string
}

// DropPartitions is DROP PARTITION.
type DropPartitions struct {
	IfExists, Purge bool
	Specs           []PartitionSpec
}

// ExchangePartition is EXCHANGE PARTITION (…) WITH TABLE From.
type ExchangePartition struct {
	Spec PartitionSpec
	From Name
}

// SetProperties is SET TBLPROPERTIES, and UPDATE STATISTICS SET.
type SetProperties struct{ Properties []Property }

// UnsetProperties is UNSET TBLPROPERTIES or UNSET SERDEPROPERTIES.
type UnsetProperties struct {
	SerDe, IfExists bool
	Keys            []string
}

// SetSerDe is SET SERDE or, if Class is empty, SET SERDEPROPERTIES.
type SetSerDe struct {
	Class      string
	Properties []Property
}

// SetFileFormat is SET FILEFORMAT.
type SetFileFormat struct{ Format *FileFormat }

// SetLocation is SET LOCATION.
type SetLocation struct{ Location string }

// SetOwner is SET OWNER.
type SetOwner struct{ Owner string }

// SetBuckets is CLUSTERED BY; INTO n BUCKETS, which has no Columns; or NOT CLUSTERED, which has no Buckets.
type SetBuckets struct{ Buckets *Buckets }

// NotSorted is NOT SORTED.
type NotSorted struct{}

// SetSkew is SKEWED BY or, with a nil Skew, NOT SKEWED and NOT STORED AS DIRECTORIES.
type SetSkew struct{ Skew *Skew }

// AddConstraint is ADD CONSTRAINT.
type AddConstraint struct{ Constraint Constraint }

// DropConstraint is DROP CONSTRAINT.
type DropConstraint struct{ Name string }

// Touch is TOUCH. Its partition, if any, is in [AlterTable].
type Touch struct{}

// UpdateColumns is UPDATE COLUMNS, which stores the columns that the SerDe takes from its own schema.
type UpdateColumns struct{ Cascade bool }

// Concatenate is CONCATENATE.
type Concatenate struct{}

// SetColumnStatistics is UPDATE STATISTICS FOR COLUMN.
type SetColumnStatistics struct {
	Column     string
	Properties []Property
}

// SetQuery is ALTER VIEW … AS.
type SetQuery struct {
	As   *Query
	Text string // As as written
}

func (*Rename) alterAction()                {}
func (*RenamePartition) alterAction()       {}
func (*AddColumns) alterAction()            {}
func (*ChangeColumn) alterAction()          {}
func (*DropColumn) alterAction()            {}
func (*ChangePartitionColumn) alterAction() {}
func (*AddPartitions) alterAction()         {}
func (*DropPartitions) alterAction()        {}
func (*ExchangePartition) alterAction()     {}
func (*SetProperties) alterAction()         {}
func (*UnsetProperties) alterAction()       {}
func (*SetSerDe) alterAction()              {}
func (*SetFileFormat) alterAction()         {}
func (*SetLocation) alterAction()           {}
func (*SetOwner) alterAction()              {}
func (*SetBuckets) alterAction()            {}
func (*NotSorted) alterAction()             {}
func (*SetSkew) alterAction()               {}
func (*AddConstraint) alterAction()         {}
func (*DropConstraint) alterAction()        {}
func (*UpdateColumns) alterAction()         {}
func (*Touch) alterAction()                 {}
func (*Concatenate) alterAction()           {}
func (*SetColumnStatistics) alterAction()   {}
func (*SetQuery) alterAction()              {}
