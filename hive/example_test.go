package hive_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"math"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/howdah-mr/howdah/hive"
)

// This is all that it takes to test a script.
func TestDailyScript(t *testing.T) {
	session, err := hive.Open(t.Context(), hive.Config{Home: t.TempDir(), Variables: map[string]string{"day": "mon"}})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	got, err := session.Output(t.Context(), `
		CREATE TABLE rides (town STRING, fare INT, day STRING);
		INSERT INTO rides VALUES ('pune', 5, 'mon'), ('pune', 7, 'mon'), ('goa', 9, 'tue');
		source testdata/daily.hql;
		SELECT * FROM takings`)
	if want := "pune\t12\tmon\n"; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	ctx := context.Background()
	home, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(home)

	session, err := hive.Open(ctx, hive.Config{Home: home})
	check(err)
	defer session.Close()
	check(session.Exec(ctx, "CREATE TABLE rides (town STRING, fare INT); INSERT INTO rides VALUES (?, 5), (?, 7), ('goa', 2)", "pune", "pune"))

	rows, err := session.Query(ctx, "SELECT town, sum(fare) FROM rides WHERE fare > ? GROUP BY town", 1)
	check(err)
	for rows.Next() {
		var town string
		var total int
		check(rows.Scan(&town, &total))
		fmt.Println(town, total)
	}
	check(rows.Err())
	// Output:
	// goa 2
	// pune 12
}

func ExampleDriver() {
	home, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(home)

	db, err := sql.Open("howdah", "hivevar:who=world&home="+url.QueryEscape(home))
	check(err)
	defer db.Close()
	var greeting string
	check(db.QueryRow("SELECT concat(?, ', ${who}')", "hello").Scan(&greeting))
	fmt.Println(greeting)
	// Output: hello, world
}

// logSum is the state of a geometric mean.
type logSum struct{ Sum, Count float64 }

var functions = []hive.Function{
	hive.Scalar("domain", func(address string) (string, error) {
		if _, domain, ok := strings.Cut(address, "@"); ok {
			return domain, nil
		}
		return "", hive.ErrNull
	}),
	hive.Table("words", func(text string, emit func(string)) error {
		for word := range strings.FieldsSeq(text) {
			emit(word)
		}
		return nil
	}),
	hive.Aggregate("geomean",
		func(s logSum, x float64) logSum { return logSum{s.Sum + math.Log(x), s.Count + 1} },
		func(a, b logSum) logSum { return logSum{a.Sum + b.Sum, a.Count + b.Count} },
		func(s logSum) (float64, error) {
			if s.Count == 0 {
				return 0, hive.ErrNull
			}
			return math.Exp(s.Sum / s.Count), nil
		}),
}

func ExampleFunction() {
	hive.Init(functions...) // first in main, so that the functions also run on a cluster

	ctx := context.Background()
	home, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(home)
	session, err := hive.Open(ctx, hive.Config{Home: home, Functions: functions})
	check(err)
	defer session.Close()

	out, err := session.Output(ctx, `
		CREATE TABLE mail (recipients STRING, size INT);
		INSERT INTO mail VALUES ('a@x.org b@y.org', 2), ('c@x.org nobody', 8);
		SELECT domain(address) AS d, round(geomean(size), 1)
		FROM mail LATERAL VIEW words(recipients) w AS address
		GROUP BY domain(address) ORDER BY d`)
	check(err)
	fmt.Print(out)
	// Output:
	// x.org	4.0
	// y.org	2.0
	// NULL	8.0
}
