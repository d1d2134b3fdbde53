package mapreduce_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/howdah-mr/howdah/mapreduce"
)

// TestMain keeps the tests from the user's history and cluster.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "howdah-test-")
	if err = errors.Join(err, os.Setenv("HOWDAH_HOME", home), os.Setenv("HADOOP_CONF_DIR", home)); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home)
	m.Run()
}

type program interface {
	NewJob(...mapreduce.Option) *mapreduce.Job
}

// run runs a program over text, and returns the part files by name.
func run(t *testing.T, p program, text string, options ...mapreduce.Option) (map[string]string, *mapreduce.Job, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/in", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	job := p.NewJob(append(options, mapreduce.Input(dir+"/in"), mapreduce.Output(dir+"/out"))...)
	err := job.WaitForCompletion(t.Context())
	parts := map[string]string{}
	names, _ := filepath.Glob(dir + "/out/part-*")
	for _, name := range names {
		contents, _ := os.ReadFile(name)
		parts[filepath.Base(name)] = string(contents)
	}
	if left, _ := os.ReadDir(dir); err != nil && len(left) != 1 {
		t.Errorf("a failed job left %v", left)
	}
	return parts, job, err
}

func words(_ *mapreduce.Task, line []byte, emit func(string, int)) error {
	for word := range strings.FieldsSeq(string(line)) {
		emit(word, 1)
	}
	return nil
}

// tallies counts in unary, reusing its value as a careless caller would.
func tallies(_ *mapreduce.Task, line []byte, emit func([]byte, []byte)) error {
	for word := range bytes.FieldsSeq(line) {
		mark := []byte{1}
		emit(word, mark)
		mark[0] = 0
	}
	return nil
}

func countMarks(_ *mapreduce.Task, word []byte, marks iter.Seq[[]byte], emit func([]byte, int)) error {
	n := 0
	for m := range marks {
		n += bytes.Count(m, []byte{1})
	}
	emit(word, n)
	return nil
}

func TestSettingsDoNotChangeTheCounts(t *testing.T) {
	programs := []program{
		mapreduce.Define("plain", words, mapreduce.Sum[string, int]),
		mapreduce.Define("hashed", words, mapreduce.Sum[string, int]).Combine(func(a, b int) int { return a + b }),
		mapreduce.Define("sorted", tallies, countMarks).Combine(func(a, b []byte) []byte { return append(a, b...) }),
	}
	for seed := range 18 {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		var text strings.Builder
		counts := map[string]int{}
		for range 8000 {
			word := strings.Repeat("a", r.IntN(3)*r.IntN(10)) + strconv.Itoa(r.IntN(1+r.IntN(3000)))
			counts[word]++
			text.WriteString(word + []string{" ", " ", "\n", "\r\n"}[r.IntN(4)])
		}
		var want []string
		for word, n := range counts {
			want = append(want, fmt.Sprintf("%s\t%d\n", word, n))
		}
		reducers := 1 + r.IntN(3)
		parts, _, err := run(t, programs[seed%3], text.String(), mapreduce.Reducers(reducers),
			mapreduce.Set("howdah.memory", []string{"1k", "100k", "1g"}[seed/3%3]),
			mapreduce.Set("howdah.test.encode.specs", "true"),
			mapreduce.Set("mapreduce.input.fileinputformat.split.maxsize", strconv.Itoa(3000+r.IntN(60_000))))
		var got []string
		for name, part := range parts {
			lines := slices.Collect(strings.Lines(part))
			if got = append(got, lines...); !slices.IsSorted(lines) {
				t.Errorf("seed %d: %s is not sorted", seed, name)
			}
		}
		slices.Sort(got)
		if slices.Sort(want); err != nil || len(parts) != reducers || !slices.Equal(got, want) {
			t.Errorf("seed %d: %d lines in %d files, want %d in %d: %v", seed, len(got), len(parts), len(want), reducers, err)
		}
	}
}

func TestOutputs(t *testing.T) {
	byLetter := mapreduce.DefineMap("by letter", words).PartitionBy(func(word string, n int) int { return int(word[0]-'a') % n })
	first := mapreduce.Define("first", words, func(_ *mapreduce.Task, word string, ones iter.Seq[int], emit func(mapreduce.None, string)) error {
		for range ones {
			break
		}
		emit(mapreduce.None{}, word)
		return nil
	})
	for _, c := range []struct {
		p       program
		text    string
		options []mapreduce.Option
		want    map[string]string
	}{
		{byLetter, "\ufeffb a\r\nc", nil, map[string]string{"part-m-00000": "b\t1\na\t1\nc\t1\n"}},
		{byLetter, "c b a a", []mapreduce.Option{mapreduce.Reducers(2)}, map[string]string{"part-r-00000": "a\t1\na\t1\nc\t1\n", "part-r-00001": "b\t1\n"}},
		{byLetter, "a", []mapreduce.Option{mapreduce.Set("mapred.textoutputformat.separator", ",")}, map[string]string{"part-m-00000": "a,1\n"}},
		{first, "b a b a b", nil, map[string]string{"part-r-00000": "a\nb\n"}},
		{first, "", nil, map[string]string{"part-r-00000": ""}},
	} {
		if got, _, err := run(t, c.p, c.text, c.options...); !maps.Equal(got, c.want) {
			t.Errorf("%q: got %q, %v; want %q", c.text, got, err, c.want)
		}
	}

	parts, _, err := run(t, first, "a", mapreduce.Set("mapred.output.compress", "true"), mapreduce.Set("mapred.output.compression.codec", "gzip"))
	r, gzipErr := gzip.NewReader(strings.NewReader(parts["part-r-00000.gz"]))
	if err := cmp.Or(err, gzipErr); err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(r); string(got) != "a\n" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOnlyOneAttemptCountsAndFilesAreParsedOnce(t *testing.T) {
	side := filepath.Join(t.TempDir(), "side")
	if err := os.WriteFile(side, []byte("40"), 0o600); err != nil {
		t.Fatal(err)
	}
	var parses atomic.Int32
	p := mapreduce.DefineMap("flaky", func(t *mapreduce.Task, line []byte, emit func(int, string)) error {
		n, err := mapreduce.Load(t, "number", func(b []byte) (int, error) { parses.Add(1); return strconv.Atoi(string(b)) })
		t.Count("mine", "lines", 1)
		if emit(n+t.Attempt(), t.Get("unit")); t.Attempt() < 2 {
			return errors.New("not yet")
		}
		return err
	})
	parts, job, err := run(t, p, "x", mapreduce.File(side+"#number"), mapreduce.Set("unit", "kg"))
	counters, _ := job.Counters(t.Context())
	if err != nil || parts["part-m-00000"] != "42\tkg\n" || counters["mine"]["lines"] != 1 || parses.Load() != 1 {
		t.Errorf("got %q and %v after %d parses: %v", parts, counters["mine"], parses.Load(), err)
	}
}

func TestErrorsSayWhereAndWhat(t *testing.T) {
	errBad := errors.New("bad")
	failAt := func(err error) mapreduce.MapFunc[string, int] {
		return func(_ *mapreduce.Task, line []byte, _ func(string, int)) error {
			return map[string]error{"b": err}[string(line)]
		}
	}
	reduceWith := func(f func(iter.Seq[int]) error) program {
		return mapreduce.Define("reduce", words, func(_ *mapreduce.Task, _ string, ones iter.Seq[int], _ func(int, int)) error { return f(ones) }).
			PartitionBy(func(string, int) int { return 0 })
	}
	for want, p := range map[string]program{
		"map 0 failed 4 times: file:":  mapreduce.DefineMap("retried", failAt(errBad)),
		"/in: line at byte 2: bad":     mapreduce.DefineMap("permanent", failAt(mapreduce.Permanent(errBad))),
		"key a: bad":                   reduceWith(func(iter.Seq[int]) error { return errBad }),
		"panic: oops":                  reduceWith(func(iter.Seq[int]) error { panic("oops") }),
		"ranged over only once":        reduceWith(func(ones iter.Seq[int]) error { _, _ = slices.Collect(ones), slices.Collect(ones); return nil }),
		"PartitionBy gave 2 for key a": mapreduce.DefineMap("astray", words).PartitionBy(func(string, int) int { return 2 }),
		"chan int is not a number":     mapreduce.DefineMap("channel", func(*mapreduce.Task, []byte, func(chan int, int)) error { return nil }),
	} {
		_, _, err := run(t, p, "a\nb\n", mapreduce.Reducers(2))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		} else if strings.HasSuffix(err.Error(), ": bad") && !errors.Is(err, errBad) {
			t.Errorf("%v does not wrap the function's error", err)
		}
	}
}

func TestKill(t *testing.T) {
	started := make(chan struct{})
	job := mapreduce.DefineMap("waits", func(t *mapreduce.Task, _ []byte, _ func(int, int)) error {
		close(started)
		<-t.Context().Done()
		return nil
	}).NewJob(mapreduce.Input("doc.go"), mapreduce.Output(t.TempDir()+"/out"))
	if _, err := job.Status(t.Context()); err == nil {
		t.Error("a job has a status before it is submitted")
	}
	if err := job.Submit(t.Context()); err != nil {
		t.Fatal(err)
	}
	<-started
	before, _ := job.Status(t.Context())
	killErr, waitErr := job.Kill(t.Context()), job.WaitForCompletion(t.Context())
	after, _ := job.Status(t.Context())
	if before.State != mapreduce.Running || after.State != mapreduce.Killed || killErr != nil || waitErr == nil {
		t.Errorf("%s, then %s: %v, %v", before.State, after.State, killErr, waitErr)
	}
}
