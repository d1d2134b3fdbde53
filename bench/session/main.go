// Command session times queries in one warm session of package hive, as the peers are timed.
// It reads each query from standard input as a JSON string, and answers with a line of JSON.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"time"

	"github.com/howdah-mr/howdah/hive"
)

type reply struct {
	Seconds float64 `json:"seconds"`
	Output  string  `json:"output"`
	Error   string  `json:"error"`
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: session HOME")
	}
	if err := serve(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func serve(ctx context.Context, home string) error {
	session, err := hive.Open(ctx, hive.Config{Home: home})
	if err != nil {
		return err
	}
	defer session.Close()
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var query string
		if err := in.Decode(&query); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		start := time.Now()
		output, err := session.Output(ctx, query)
		r := reply{Seconds: time.Since(start).Seconds(), Output: output}
		if err != nil {
			r.Error = err.Error()
		}
		if err := out.Encode(r); err != nil {
			return err
		}
	}
}
