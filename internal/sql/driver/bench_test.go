package driver_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/howdah-mr/howdah/internal/sql/driver"
)

// benchSession returns a function that runs scripts in a new home, in which ${numbers} is a directory with the numbers below n.
func benchSession(b *testing.B, n int) func(script string) {
	home, numbers := b.TempDir(), b.TempDir()
	b.Setenv("HOWDAH_HOME", home)
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, "%d\x01item %d\x01%d.25\x012026-05-%02d\n", i, i%1000, i%977, 1+i%28)
	}
	if err := os.WriteFile(filepath.Join(numbers, "data"), []byte(lines.String()), 0o666); err != nil {
		b.Fatal(err)
	}
	session, err := driver.Open(b.Context(), driver.Options{Silent: true})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { session.Close() })
	run := func(script string) {
		if err := session.Run(b.Context(), "", script, driver.NewPrinter(io.Discard)); err != nil {
			b.Fatal(err)
		}
	}
	run("CREATE EXTERNAL TABLE numbers (n BIGINT, s STRING, price DECIMAL(9,2), day DATE) LOCATION '" + numbers + "'")
	return run
}

func BenchmarkTinyStatements(b *testing.B) {
	for _, c := range [][2]string{
		{"constant", "SELECT 1 + 1"},
		{"fetch", "SELECT s FROM numbers WHERE n = 3"},
		{"group", "SELECT s, count(*) FROM numbers GROUP BY s"},
		{"append", "INSERT INTO t VALUES (1, 'one')"},
		{"overwrite", "INSERT OVERWRITE TABLE t VALUES (1, 'one')"},
		{"create and drop", "CREATE TABLE u (n INT); DROP TABLE u"},
	} {
		b.Run(c[0], func(b *testing.B) {
			run := benchSession(b, 10)
			run("CREATE TABLE t (n INT, s STRING)")
			b.ReportAllocs()
			for b.Loop() {
				run(c[1])
			}
		})
	}
}

// BenchmarkPartitions should cost the same for each partition, however many there are.
func BenchmarkPartitions(b *testing.B) {
	for _, n := range []int{5_000, 50_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			run := benchSession(b, n)
			for b.Loop() {
				run(`SET hive.exec.max.dynamic.partitions=100000;
					CREATE TABLE t (s STRING) PARTITIONED BY (n BIGINT);
					INSERT INTO t SELECT s, n FROM numbers;
					INSERT OVERWRITE TABLE t SELECT * FROM t;
					SHOW PARTITIONS t;
					MSCK REPAIR TABLE t;
					ALTER TABLE t RENAME TO u;
					ALTER TABLE u DROP PARTITION (n < 2000);
					DROP TABLE u PURGE`)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(n*b.N), "µs/partition")
		})
	}
}

func BenchmarkPrint(b *testing.B) {
	const rows = 1_000_000
	run := benchSession(b, rows)
	for b.Loop() {
		run("SELECT * FROM numbers")
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(rows*b.N), "ns/row")
}
