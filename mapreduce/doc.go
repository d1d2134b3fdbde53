// Package mapreduce runs typed MapReduce jobs written in Go, on this machine or on a YARN cluster.
//
// A program is a map function and a reduce function, given a name by [Define]:
//
//	var wordCount = mapreduce.Define("wordcount",
//		func(t *mapreduce.Task, line []byte, emit func(string, int64)) error {
//			for word := range strings.FieldsSeq(string(line)) {
//				emit(word, 1)
//			}
//			return nil
//		},
//		mapreduce.Sum[string, int64],
//	).Combine(func(a, b int64) int64 { return a + b })
//
//	func main() {
//		mapreduce.Init() // becomes the worker when started as one
//		job := wordCount.NewJob(mapreduce.Input("books/*.txt"), mapreduce.Output("counts"))
//		if err := job.WaitForCompletion(context.Background()); err != nil {
//			log.Fatal(err)
//		}
//	}
//
// The map function sees each line of the input and emits pairs. The pairs are
// sorted by key, and the reduce function sees each key once, with its values in
// the order of their splits and lines. What it emits becomes lines of text, key and
// value with a tab between, in the files part-r-00000 and so on of the output
// directory. That directory appears whole when the job succeeds, and otherwise not at all.
// [Input] also reads SequenceFiles, and [SequenceFiles] and [Compress] change the output.
//
// # Keys and values
//
// A key or value is a number, bool, string, []byte or [time.Time], or a slice or
// struct of those. Keys sort in their natural order: strings by their bytes, and
// structs field by field, with a field tagged `mapreduce:"desc"` in reverse.
// A time arrives in UTC. [None] stands for no key or no value.
//
// In the output, a struct's fields are separated by tabs and a slice's elements
// by commas. A type with a String method is written by that.
//
// Emit copies what it is given. A []byte that a function receives, as its
// line, key or value, is borrowed as from [bufio.Scanner.Bytes]: it is overwritten by
// the next one, so clone it to keep it. Every other type may be kept.
//
// # Tasks
//
// Each split of the input is a map task, and each partition of the keys a reduce
// task. A task calls its function from one goroutine, but tasks run at once, and on
// a cluster in other processes, so variables of the program are no way to share
// anything. Pass settings with [Set] and data with [File], and count with [Task.Count].
//
// A task whose function returns an error or panics is tried again, four times in
// all, unless the error is [Permanent]. Only one attempt's output and counts are kept.
//
// # Clusters
//
// Jobs follow the Hadoop configuration in $HADOOP_CONF_DIR. If that selects YARN,
// the running binary is shipped and started in each container. For that, define
// programs in package-level variables and call [Init] first in main.
package mapreduce
