// Package registry finds the [format.Format] for a table's storage by Hive's class names.
//
// A Java class that has no equivalent here is refused by name, never guessed at.
package registry

import (
	"fmt"

	"github.com/howdah-mr/howdah/internal/format"
	"github.com/howdah-mr/howdah/internal/format/avro"
	"github.com/howdah-mr/howdah/internal/format/csv"
	"github.com/howdah-mr/howdah/internal/format/json"
	"github.com/howdah-mr/howdah/internal/format/orc"
	"github.com/howdah-mr/howdah/internal/format/parquet"
	"github.com/howdah-mr/howdah/internal/format/regex"
	"github.com/howdah-mr/howdah/internal/format/sequence"
	"github.com/howdah-mr/howdah/internal/format/text"
)

// Find returns the format of s, or an error that names the class or property at fault.
// It does no I/O, so it also serves to check a table's declaration.
func Find(s *format.Storage) (format.Format, error) {
	switch container := Container(s.InputFormat); container {
	case "":
		return nil, noEquivalent("input format", s.InputFormat)
	case "PARQUET":
		return parquet.New(s)
	case "ORC":
		return orc.New(s)
	case "TEXTFILE":
		return findText(s)
	case "SEQUENCEFILE":
		codec, err := Delimited(s)
		return sequence.NewTable(codec), err
	case "RCFILE":
		return findRCFile(s)
	case "AVRO":
		return avro.New(s)
	default:
		return nil, fmt.Errorf("%s files with the SerDe %s are not supported", container, s.SerDe)
	}
}

func findText(s *format.Storage) (format.Format, error) {
	switch s.SerDe {
	case openCSVSerDe, bizoCSVSerDe:
		return csv.New(s)
	case hiveSerDe + "JsonSerDe", contribSerDe + "JsonSerde", "org.apache.hive.hcatalog.data.JsonSerDe", "org.apache.hcatalog.data.JsonSerDe",
		"org.openx.data.jsonserde.JsonSerDe", "com.cloudera.hive.serde.JSONSerDe":
		return json.New(s)
	case hiveSerDe + "RegexSerDe", contribSerDe + "RegexSerDe":
		return regex.New(s)
	}
	codec, err := Delimited(s)
	if err != nil {
		return nil, err
	}
	return text.New(s, codec)
}

// Delimited returns the codec of s if its SerDe is one of those for delimited text.
func Delimited(s *format.Storage) (*text.Codec, error) {
	switch s.SerDe {
	case "", LazySimpleSerDe, hiveSerDe + "MetadataTypedColumnsetSerDe":
		return text.NewCodec(s.Columns, s.Properties)
	case hiveSerDe + "DelimitedJSONSerDe":
		return text.NewScriptCodec(s.Columns, s.Properties)
	case hiveSerDe + "MultiDelimitSerDe", contribSerDe + "MultiDelimitSerDe":
		return text.NewMultiDelimitCodec(s.Columns, s.Properties)
	}
	return nil, noEquivalent("SerDe", s.SerDe)
}

func noEquivalent(role, class string) error {
	return fmt.Errorf("the %s %s is a Java class that howdah has no equivalent for", role, class)
}
