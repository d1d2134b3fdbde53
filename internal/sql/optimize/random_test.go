package optimize_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/howdah-mr/howdah/internal/conf"
	"github.com/howdah-mr/howdah/internal/sql/driver"
)

var (
	queries = flag.Int("queries", 120, "how many random queries to try")
	seed    = flag.Uint64("seed", 1, "of the random tables and queries")
	duckdb  = flag.String("duckdb", "", "the DuckDB command to compare answers with")
)

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "howdah-test-") // for the history of jobs
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	os.Setenv("HOWDAH_HOME", home)
	m.Run()
}

// A session runs HiveQL in a warehouse of its own.
type session struct {
	testing.TB
	*driver.Session
}

func open(t testing.TB) session {
	s, err := driver.Open(t.Context(), driver.Options{Conf: conf.New(), Home: t.TempDir(), Silent: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return session{t, s}
}

// lines runs a script and returns its rows, with blanks between the columns.
func (s session) lines(script string) ([]string, error) {
	var result driver.Collector
	err := s.Run(s.Context(), "", script, &result)
	lines := make([]string, len(result.Cells))
	for i, row := range result.Cells {
		lines[i] = strings.Join(row, " ")
	}
	return lines, err
}

func (s session) must(script string) []string {
	s.Helper()
	lines, err := s.lines(script)
	if err != nil {
		s.Fatalf("%.300s: %v", script, err)
	}
	return lines
}

// sorted returns the rows of a query in a form that does not depend on their order.
func (s session) sorted(script string) string {
	lines, err := s.lines(script)
	if err != nil {
		return "error: " + err.Error()
	}
	return strings.Join(slices.Sorted(slices.Values(lines)), "\n")
}

// randomTables returns a generator, a session that has its tables, and DuckDB's script for them.
func randomTables(t *testing.T) (*generator, session, string) {
	g, s := &generator{Rand: rand.New(rand.NewPCG(*seed, 0))}, open(t)
	const columns = " (a INT, b BIGINT, s STRING, c INT);\n"
	script := "CREATE TABLE nothing_in_it" + columns
	s.must(script)
	for i, name := range tableNames {
		create, insert := "CREATE TABLE "+name+columns, fmt.Sprintf("INSERT INTO %s VALUES %s;\n", name, g.rows(4+2*i))
		script += create + insert
		if i == 0 {
			create = "CREATE TABLE t0 (a INT, b BIGINT, s STRING) PARTITIONED BY (c INT);\n"
		}
		s.must(create + insert)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("the tables, of which howdah's t0 is partitioned by c:\n" + script)
		}
	})
	return g, s, script
}

// Neither the rules nor the estimates that guide them, however wrong, may change an answer.
func TestRandomQueriesAgreeWithoutOptimizer(t *testing.T) {
	g, s, _ := randomTables(t)
	answered := 0
	for i := range *queries {
		query := g.statement()
		want := s.sorted("SET howdah.sql.optimize=false; " + query)
		answered += min(len(want), 1)
		for _, estimates := range []int{0, i + 1} {
			settings := fmt.Sprintf("SET howdah.sql.optimize=true; SET howdah.test.estimates.seed=%d; ", estimates)
			if got := s.sorted(settings + query); got != want || strings.HasPrefix(got, "error") {
				t.Errorf("%s%s\ngot\n%.500s\nbut unoptimized\n%.500s", settings, query, got, want)
				break
			}
		}
	}
	if answered < *queries/2 {
		t.Errorf("only %d of %d queries had rows", answered, *queries)
	}
}

func TestRandomQueriesAgreeWithDuckDB(t *testing.T) {
	if *duckdb == "" {
		t.Skip("no -duckdb")
	}
	g, s, tables := randomTables(t)
	compared := 0
	for range *queries {
		query := g.statement()
		script := "SET threads = 1; PRAGMA disable_optimizer; " + tables + query // the simpler its plan, the surer its answer
		out, err := exec.Command(*duckdb, "-list", "-noheader", "-separator", " ", "-nullvalue", "NULL", "-c", script).Output()
		if err != nil { // DuckDB may refuse a correlated outer join
			continue
		}
		compared++
		want := strings.Join(slices.Sorted(strings.SplitSeq(strings.TrimSpace(string(out)), "\n")), "\n")
		if got := s.sorted(query); got != want {
			t.Errorf("%s\ngot\n%.500s\nbut DuckDB gives\n%.500s", query, got, want)
		}
	}
	if t.Logf("compared %d of %d queries", compared, *queries); compared < *queries*3/4 {
		t.Error("DuckDB refused too many")
	}
}
