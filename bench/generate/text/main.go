// Text writes the seeded input of the MapReduce benchmarks to standard output.
//
//	text lines|words BYTES
package main

import (
	"bufio"
	"log"
	"math/rand/v2"
	"os"
	"strconv"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: text lines|words BYTES")
	}
	newSource := map[string]func(*rand.Rand) source{"lines": randomLines, "words": zipfWords}[os.Args[1]]
	size, err := strconv.Atoi(os.Args[2])
	if newSource == nil || err != nil {
		log.Fatalf("want lines or words and a size, not %q", os.Args[1:])
	}
	next, out := newSource(rand.New(rand.NewPCG(1, 2))), bufio.NewWriterSize(os.Stdout, 1<<20)
	for line := []byte(nil); size > 0; size -= len(line) {
		line = next(line[:0])
		_, _ = out.Write(line) // Flush repeats any error
	}
	if err := out.Flush(); err != nil {
		log.Fatal(err)
	}
}

// A source appends a line.
type source func(line []byte) []byte

// randomLines makes lines of 100 bytes, evenly from 64 characters.
func randomLines(r *rand.Rand) source {
	const alphabet = "+/0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	return func(line []byte) []byte {
		for range 11 {
			bits := r.Uint64()
			for range 9 {
				line, bits = append(line, alphabet[bits&63]), bits>>6
			}
		}
		return append(line, '\n')
	}
}

// zipfWords makes lines of twelve words, from a vocabulary of 200,000 that is used as unevenly as a language's.
func zipfWords(r *rand.Rand) source {
	vocabulary := make([][]byte, 200_000)
	for i := range vocabulary {
		for range 2 + r.IntN(9) {
			vocabulary[i] = append(vocabulary[i], byte('a'+r.IntN(26)))
		}
	}
	zipf := rand.NewZipf(r, 1.05, 2, uint64(len(vocabulary)-1))
	return func(line []byte) []byte {
		for range 12 {
			line = append(append(line, vocabulary[zipf.Uint64()]...), ' ')
		}
		line[len(line)-1] = '\n'
		return line
	}
}
