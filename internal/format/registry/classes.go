package registry

import (
	"fmt"
	"strings"

	"github.com/howdah-mr/howdah/internal/format"
)

// The class names that the rest of the program has to spell.
const (
	TextInputFormat  = "org.apache.hadoop.mapred.TextInputFormat"
	TextOutputFormat = "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat"
	LazySimpleSerDe  = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"
)

const (
	hiveIO       = "org.apache.hadoop.hive.ql.io."
	hiveSerDe    = "org.apache.hadoop.hive.serde2."
	contribSerDe = "org.apache.hadoop.hive.contrib.serde2."
)

// StoredAs returns the classes that STORED AS name stands for, in any case.
func StoredAs(name string) (format.Storage, error) {
	classes := func(input, output, serde string) (format.Storage, error) {
		return format.Storage{InputFormat: input, OutputFormat: output, SerDe: serde}, nil
	}
	switch strings.ToUpper(name) {
	case "TEXTFILE":
		return classes(TextInputFormat, TextOutputFormat, LazySimpleSerDe)
	case "JSONFILE":
		return classes(TextInputFormat, TextOutputFormat, hiveSerDe+"JsonSerDe")
	case "SEQUENCEFILE":
		return classes("org.apache.hadoop.mapred.SequenceFileInputFormat", hiveIO+"HiveSequenceFileOutputFormat", LazySimpleSerDe)
	case "RCFILE":
		return classes(hiveIO+"RCFileInputFormat", hiveIO+"RCFileOutputFormat", hiveSerDe+"columnar.LazyBinaryColumnarSerDe")
	case "ORC", "ORCFILE":
		return classes(hiveIO+"orc.OrcInputFormat", hiveIO+"orc.OrcOutputFormat", hiveIO+"orc.OrcSerde")
	case "PARQUET", "PARQUETFILE":
		return classes(hiveIO+"parquet.MapredParquetInputFormat", hiveIO+"parquet.MapredParquetOutputFormat", hiveIO+"parquet.serde.ParquetHiveSerDe")
	case "AVRO", "AVROFILE":
		return classes(hiveIO+"avro.AvroContainerInputFormat", hiveIO+"avro.AvroContainerOutputFormat", hiveSerDe+"avro.AvroSerDe")
	}
	return format.Storage{}, fmt.Errorf("unknown file format %q; want TEXTFILE, JSONFILE, SEQUENCEFILE, RCFILE, ORC, PARQUET or AVRO", name)
}

// Container returns the STORED AS name of the files that an InputFormat class reads,
// or "" if the class is unknown. An empty class name means text.
func Container(inputFormat string) string {
	switch inputFormat {
	case "", TextInputFormat, "org.apache.hadoop.mapreduce.lib.input.TextInputFormat",
		"org.apache.hadoop.mapred.lib.CombineTextInputFormat",
		"com.hadoop.mapred.DeprecatedLzoTextInputFormat", "com.hadoop.mapreduce.LzoTextInputFormat":
		return "TEXTFILE"
	case "org.apache.hadoop.mapred.SequenceFileInputFormat":
		return "SEQUENCEFILE"
	case hiveIO + "RCFileInputFormat":
		return "RCFILE"
	case hiveIO + "orc.OrcInputFormat":
		return "ORC"
	case hiveIO + "parquet.MapredParquetInputFormat", "parquet.hive.DeprecatedParquetInputFormat", "parquet.hive.MapredParquetInputFormat":
		return "PARQUET"
	case hiveIO + "avro.AvroContainerInputFormat":
		return "AVRO"
	}
	return ""
}

// IsColumnar reports whether an input format reads ORC or Parquet.
func IsColumnar(inputFormat string) bool {
	container := Container(inputFormat)
	return container == "ORC" || container == "PARQUET"
}

// IsDelimitedText reports whether s is lines in Hive's plain text format.
func IsDelimitedText(s *format.Storage) bool {
	return Container(s.InputFormat) == "TEXTFILE" && (s.SerDe == "" || s.SerDe == LazySimpleSerDe)
}
