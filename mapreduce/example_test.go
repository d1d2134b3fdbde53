package mapreduce_test

import (
	"context"
	"fmt"
	"iter"
	"log"
	"os"
	"strconv"
	"strings"

	"github.com/howdah-mr/howdah/mapreduce"
)

// printOutput runs a job over one file of testdata, and prints what its reducer wrote.
func printOutput(newJob func(...mapreduce.Option) *mapreduce.Job, input string, options ...mapreduce.Option) {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	job := newJob(append(options, mapreduce.Input("testdata/"+input), mapreduce.Output(dir+"/out"))...)
	if err := job.WaitForCompletion(context.Background()); err != nil {
		log.Print(err)
		return
	}
	text, _ := os.ReadFile(dir + "/out/part-r-00000")
	fmt.Print(string(text))
}

func Example() {
	wordCount := mapreduce.Define("wordcount",
		func(_ *mapreduce.Task, line []byte, emit func(string, int64)) error {
			for word := range strings.FieldsSeq(string(line)) {
				emit(word, 1)
			}
			return nil
		},
		mapreduce.Sum[string, int64],
	).Combine(func(a, b int64) int64 { return a + b })

	printOutput(wordCount.NewJob, "rhyme.txt")
	// Output:
	// boat	1
	// row	3
	// your	1
}

// A secondary sort brings each town's fares in descending order, so the first is the highest.
func ExampleProgram_GroupBy() {
	type key struct {
		Town string
		Fare int `mapreduce:"desc"`
	}
	topTwo := mapreduce.Define("top two",
		func(_ *mapreduce.Task, line []byte, emit func(key, int)) error {
			town, field, _ := strings.Cut(string(line), ",")
			fare, err := strconv.Atoi(field)
			emit(key{town, fare}, fare)
			return mapreduce.Permanent(err)
		},
		func(_ *mapreduce.Task, k key, fares iter.Seq[int], emit func(string, []int)) error {
			var top []int
			for fare := range fares {
				if top = append(top, fare); len(top) == 2 {
					break
				}
			}
			emit(k.Town, top)
			return nil
		},
	).GroupBy(1)

	printOutput(topTwo.NewJob, "rides.csv")
	// Output:
	// agra	7
	// pune	120,30
}

// A side file is shipped to every task, and parsed once in each process.
func ExampleLoad() {
	parse := func(contents []byte) (map[string]bool, error) {
		stop := map[string]bool{}
		for word := range strings.FieldsSeq(string(contents)) {
			stop[word] = true
		}
		return stop, nil
	}
	filtered := mapreduce.Define("filtered",
		func(t *mapreduce.Task, line []byte, emit func(string, int)) error {
			stop, err := mapreduce.Load(t, "stopwords.txt", parse)
			for word := range strings.FieldsSeq(string(line)) {
				if !stop[word] {
					emit(word, 1)
				}
			}
			return err
		},
		mapreduce.Sum[string, int])

	printOutput(filtered.NewJob, "rhyme.txt", mapreduce.File("testdata/stopwords.txt"))
	// Output:
	// boat	1
	// row	3
}
