package mapreduce_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/howdah-mr/howdah/mapreduce"
)

var showRecords = mapreduce.DefineMap("show records", func(t *mapreduce.Task, line []byte, emit func([]byte, []byte)) error {
	emit(t.InputKey(), line)
	return nil
})

// checkWritable writes one value to a SequenceFile, checks its class and bytes there, and reads it back.
func checkWritable[V any](t *testing.T, value V, class, serialized, text string) {
	t.Helper()
	write := mapreduce.DefineMap("write", func(_ *mapreduce.Task, _ []byte, emit func(string, V)) error {
		emit("k", value)
		return nil
	})
	parts, _, err := run(t, write, "one line\n", mapreduce.SequenceFiles())
	file := parts["part-m-00000"]
	if err != nil || !strings.Contains(file, "io."+class+"\x00\x00") || !strings.HasSuffix(file, "\x01k"+serialized) {
		t.Fatalf("%T was written as %q, %v", value, file, err)
	}
	if parts, _, err = run(t, showRecords, file); err != nil || parts["part-m-00000"] != "k\t"+text+"\n" {
		t.Errorf("%T was read as %q, %v", value, parts, err)
	}
}

func TestTypesBecomeHadoopsWritables(t *testing.T) {
	checkWritable(t, "é", "Text", "\x02é", "é")
	checkWritable(t, []byte("\x00\n"), "BytesWritable", "\x00\x00\x00\x02\x00\n", "\x00\n")
	checkWritable(t, mapreduce.None{}, "NullWritable", "", "")
	checkWritable(t, true, "BooleanWritable", "\x01", "true")
	checkWritable(t, int32(-2), "IntWritable", "\xff\xff\xff\xfe", "-2")
	checkWritable(t, 258, "LongWritable", "\x00\x00\x00\x00\x00\x00\x01\x02", "258")
	checkWritable(t, int64(-1), "LongWritable", strings.Repeat("\xff", 8), "-1")
	checkWritable(t, float32(1.5), "FloatWritable", "\x3f\xc0\x00\x00", "1.5")
	checkWritable(t, 1.5, "DoubleWritable", "\x3f\xf8\x00\x00\x00\x00\x00\x00", "1.5")
	checkWritable(t, struct{ A, B int }{1, 2}, "Text", "\x031\t2", "1\t2")
}

func TestSequenceFilesAreReadWholeAtAnySplitSize(t *testing.T) {
	var text, want strings.Builder
	for i := range 6000 {
		fmt.Fprintf(&text, "%040d\n", i)
		fmt.Fprintf(&want, "%040d\t1\n", i)
	}
	write := mapreduce.DefineMap("write", words)
	for _, kind := range []string{"NONE", "RECORD", "BLOCK"} {
		parts, _, err := run(t, write, text.String(), mapreduce.SequenceFiles(), mapreduce.Compress("snappy"),
			mapreduce.Set("mapreduce.output.fileoutputformat.compress.type", kind))
		file := parts["part-m-00000"]
		if err != nil || strings.Contains(file, "SnappyCodec") == (kind == "NONE") {
			t.Fatalf("%s: wrote %.200q, %v", kind, file, err)
		}
		parts, _, err = run(t, showRecords, file, mapreduce.Reducers(1), mapreduce.Set("mapreduce.input.fileinputformat.split.maxsize", "30000"))
		if got := slices.Collect(maps.Values(parts)); err != nil || len(got) != 1 || got[0] != want.String() {
			t.Errorf("%s: read %.200q, %v", kind, got, err)
		}
	}
}

func TestTextThatStartsWithSEQIsText(t *testing.T) {
	for _, line := range []string{"SEQ", "SEQ\tNAME", "SEQUENCE"} {
		if parts, _, err := run(t, showRecords, line); err != nil || parts["part-m-00000"] != "\t"+line+"\n" {
			t.Errorf("%q was read as %q, %v", line, parts, err)
		}
	}
}

func TestAnUnknownOutputIsRefusedAtSubmission(t *testing.T) {
	for name, option := range map[string]mapreduce.Option{
		"rar":              mapreduce.Compress("rar"),
		"com.example.Mine": mapreduce.Set("mapreduce.job.outputformat.class", "com.example.Mine"),
	} {
		_, job, err := run(t, showRecords, "", option)
		if _, statusErr := job.Status(t.Context()); err == nil || !strings.Contains(err.Error(), name) || statusErr == nil {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
