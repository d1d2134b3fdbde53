// Sort sorts the lines of text files by their bytes, into one file.
//
//	go run ./examples/sort [-D howdah.memory=128m] INPUT... OUTPUT
package main

import "github.com/howdah-mr/howdah/mapreduce"

// The shuffle does the work: each line is a key, and with no reduce function the pairs are written as they arrive.
var sortLines = mapreduce.DefineMap("sort", func(_ *mapreduce.Task, line []byte, emit func([]byte, mapreduce.None)) error {
	emit(line, mapreduce.None{})
	return nil
})

func main() { sortLines.Main(mapreduce.Reducers(1)) }
