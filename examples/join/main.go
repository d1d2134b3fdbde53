// Join is a reduce-side join: it puts the customer's name on each order.
//
//	go run ./examples/join CUSTOMERS ORDERS OUTPUT
//
// Both inputs are tab-separated lines that start with a customer id.
package main

import (
	"fmt"
	"iter"
	"strings"

	"github.com/howdah-mr/howdah/mapreduce"
)

// customers is the first input on the command line.
const customers = 0

// A key groups by id and, within a group, sorts the customer before the orders,
// so the reducer holds one name in memory however many orders there are.
type key struct {
	ID    string
	Input int
}

type row struct {
	Input int
	Text  string
}

type order struct{ Customer, Details string }

func tag(t *mapreduce.Task, line []byte, emit func(key, row)) error {
	id, text, ok := strings.Cut(string(line), "\t")
	if !ok {
		return mapreduce.Permanent(fmt.Errorf("no tab after the customer id in %.80q", line))
	}
	emit(key{id, t.Input()}, row{t.Input(), text})
	return nil
}

func match(t *mapreduce.Task, k key, rows iter.Seq[row], emit func(string, order)) error {
	name, known := "", false
	for r := range rows {
		switch {
		case r.Input == customers:
			name, known = r.Text, true
		case known:
			emit(k.ID, order{name, r.Text})
		default:
			t.Count("Join", "Orders without a customer", 1)
		}
	}
	return nil
}

var join = mapreduce.Define("join", tag, match).GroupBy(1)

func main() { join.Main() }
