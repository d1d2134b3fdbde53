package hive_test

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/howdah-mr/howdah/hive"
)

func open(t *testing.T, c hive.Config) *hive.Session {
	t.Helper()
	c.Home, c.Log = t.TempDir(), io.Discard
	session, err := hive.Open(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

const numbers = "(SELECT pos AS n FROM (SELECT 1) one LATERAL VIEW posexplode(split(space(2999), ' ')) e)"

func TestArgumentsComeBackAsTheyWent(t *testing.T) {
	session := open(t, hive.Config{Variables: map[string]string{"x": "1"}})
	for _, value := range []any{
		nil, true, int64(-7), int64(math.MaxInt64), 0.1, -2.5e-300, math.Inf(-1), []byte{0, 255}, "", "茶\x00\x01\n",
		"'; DROP TABLE t; --", `\`, `\;`, `\%`, `\u0041`, "${x} ${hivevar:undefined} $${x}", "?", `"`, "`",
		time.Date(2026, 5, 1, 2, 3, 4, 5, time.UTC),
	} {
		var got any
		if err := session.QueryRow(t.Context(), "SELECT /* ? */ ? -- ?", value).Scan(&got); err != nil || !reflect.DeepEqual(got, value) {
			t.Errorf("%#v came back as %#v, %v", value, got, err)
		}
	}
	if got, err := session.Output(t.Context(), "SELECT 1-?, '?' LIMIT ?", -2, 1); got != "3\t?\n" {
		t.Errorf("got %q, %v", got, err)
	}
	wantError(t, session.Exec(t.Context(), "SELECT ?, ?", 1), "2 ? placeholder(s), but 1 argument(s)")
	wantError(t, session.Exec(t.Context(), "SELECT ?", sql.Named("n", 1)), "argument 1")
}

func TestColumns(t *testing.T) {
	rows, err := open(t, hive.Config{}).Query(t.Context(), "SELECT * FROM (SELECT CAST(1.5 AS DECIMAL(4,2)) AS d, array(1) AS a, DATE '1969-12-31' AS day) t")
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	var decimal, array string
	var day time.Time
	names, _ := rows.Columns()
	if rows.Next(); rows.Scan(&decimal, &array, &day) != nil || decimal != "1.50" || array != "[1]" || day.Unix() != -86400 || !slices.Equal(names, []string{"d", "a", "day"}) {
		t.Errorf("got %v: %v, %v, %v", names, decimal, array, day)
	}
}

func TestRowsCanBeAbandoned(t *testing.T) {
	session := open(t, hive.Config{})
	rows, err := session.Query(t.Context(), "CREATE TABLE t AS SELECT * FROM "+numbers+" s; SELECT * FROM t LATERAL VIEW explode(split(space(2999), ' ')) e")
	if err != nil || !rows.Next() {
		t.Fatal(err)
	}
	wantError(t, session.Exec(t.Context(), "SELECT 1"), "still open")
	if err := errors.Join(rows.Close(), session.Exec(t.Context(), "DROP TABLE t")); err != nil {
		t.Error(err)
	}
}

func TestCancelledStatementChangesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	session := open(t, hive.Config{Functions: []hive.Function{hive.Scalar("cancel", func(n int64) (int64, error) {
		cancel()
		return n, nil
	})}})
	err := session.Exec(ctx, "CREATE TABLE t AS SELECT 1L AS n; INSERT OVERWRITE TABLE t SELECT cancel(n) + 1 FROM t")
	if got, _ := session.Output(t.Context(), "SELECT * FROM t"); !errors.Is(err, context.Canceled) || got != "1\n" {
		t.Errorf("the table has %q after %v", got, err)
	}
}

func TestFunctions(t *testing.T) {
	sum := func(a, b int64) int64 { return a + b }
	same := func(n int64) (int64, error) { return n, nil }
	session := open(t, hive.Config{
		Settings: map[string]string{"mapreduce.input.fileinputformat.split.maxsize": "2000", "mapreduce.job.reduces": "3", "howdah.test.encode.specs": "true"},
		Functions: append(slices.Clone(functions),
			hive.Aggregate("total", sum, sum, same),
			hive.Aggregate("broken", func(int64, int64) int64 { panic("no sum") }, sum, same),
			hive.Scalar2("quotient", func(a, b int64) (int64, error) { return a / b, nil }),
			hive.Scalar3("later", func(t time.Time, days int64, unit string) (time.Time, error) {
				if unit != "days" {
					return t, errors.New("unknown unit")
				}
				return t.AddDate(0, 0, int(days)), nil
			}),
			hive.Table2("numbered", func(text string, emit func(int64, []byte)) error {
				for i := range len(text) {
					emit(int64(i), []byte{text[i]})
				}
				return nil
			})),
	})
	if err := session.Exec(t.Context(), "CREATE TABLE t AS SELECT * FROM "+numbers+" s"); err != nil {
		t.Fatal(err)
	}
	for query, want := range map[string]string{
		"SELECT n % 2, total(n) FROM t GROUP BY n % 2 ORDER BY 1":            "0\t2248500\n1\t2250000\n",
		"SELECT geomean(n), total(n) FROM t WHERE n < 0":                     "NULL\t0\n",
		"SELECT total(n) OVER (ORDER BY n) FROM t WHERE n < 3 ORDER BY n":    "0\n1\n3\n",
		"SELECT quotient(7, 2), quotient(NULL, 0)":                           "3\tNULL\n",
		"SELECT later(TIMESTAMP '1969-12-31 23:00:00.5', 1, 'days')":         "1970-01-01 23:00:00.5\n",
		"SELECT numbered(s) FROM (SELECT explode(array('ab', NULL)) AS s) x": "0\ta\n1\tb\n",
	} {
		if got, err := session.Output(t.Context(), query); got != want {
			t.Errorf("%s: got %q, %v; want %q", query, got, err, want)
		}
	}
	for query, want := range map[string]string{
		"SELECT broken(n) FROM t":                       "broken panicked: no sum",
		"SELECT quotient(1, n) FROM t":                  "quotient panicked",
		"SELECT later(current_timestamp, 1, 'moments')": "unknown unit",
		"SELECT quotient(array(1), 1)":                  "quotient(bigint, bigint)",
	} {
		wantError(t, session.Exec(t.Context(), query), want)
	}
}
