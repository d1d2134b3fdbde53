package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	if _, inScript := os.LookupEnv(scriptVariable); inScript && filepath.Ext(os.Args[0]) != ".test" {
		main() // also under a stand-in's name, or started again as a child
	}
	testscript.Main(m, map[string]func(){"howdah": main})
}

// scriptVariable tells the test binary that a script started it.
const scriptVariable = "HOWDAH_SCRIPT_TEST"

// TestScript runs each file in testdata/script against the real command, in a directory and a HOWDAH_HOME of its own.
func TestScript(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv(scriptVariable, "1")
			env.Setenv("HOWDAH_HOME", filepath.Join(env.WorkDir, ".howdah"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "bytes": writeBytes},
	})
}

// exits is "exits CODE COMMAND...": exec that requires one exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit status %d, want %s", code, args[0])
	}
}

// writeBytes is "bytes FILE TEXT": it writes TEXT, which may use Go's escapes, to FILE.
func writeBytes(ts *testscript.TestScript, _ bool, args []string) {
	text, err := strconv.Unquote(`"` + args[1] + `"`)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o666))
}
