// Wordcount counts the words of text files.
//
//	go run ./examples/wordcount INPUT... OUTPUT
package main

import (
	"bytes"

	"github.com/howdah-mr/howdah/mapreduce"
)

func words(_ *mapreduce.Task, line []byte, emit func([]byte, int64)) error {
	for word := range bytes.FieldsSeq(line) {
		emit(word, 1)
	}
	return nil
}

var wordCount = mapreduce.Define("wordcount", words, mapreduce.Sum[[]byte, int64]).
	Combine(func(a, b int64) int64 { return a + b })

func main() { wordCount.Main() }
