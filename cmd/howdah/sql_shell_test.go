package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"
)

// A terminal runs the shell, as a person's would.
type terminal struct {
	*testing.T
	*os.File
	shell *exec.Cmd

	mu     sync.Mutex
	unread []byte
}

func (h home) terminal() *terminal {
	shell := h.command("--silent=false")
	shell.Env = append(shell.Env, "TERM=xterm", "NO_COLOR=1", "INPUTRC=/dev/null")
	f, err := pty.StartWithSize(shell, &pty.Winsize{Rows: 50, Cols: 80})
	if err != nil {
		h.Fatal(err)
	}
	h.Cleanup(func() { f.Close() })
	term := &terminal{T: h.T, File: f, shell: shell}
	go term.listen()
	term.expect("default> ")
	return term
}

func (t *terminal) listen() {
	for buffer := make([]byte, 64<<10); ; {
		n, err := t.Read(buffer)
		if err != nil {
			return
		}
		t.mu.Lock()
		t.unread = append(t.unread, buffer[:n]...)
		t.mu.Unlock()
	}
}

// expect waits for text. The limit only keeps a broken run from hanging.
func (t *terminal) expect(text string) {
	t.Helper()
	text = strings.ReplaceAll(text, "\n", "\r\n")
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		t.mu.Lock()
		before, after, found := bytes.Cut(t.unread, []byte(text))
		if found {
			t.unread = after
		}
		t.mu.Unlock()
		if found {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("the terminal never showed %q; it ends with %q", text, before[max(0, len(before)-600):])
		}
	}
}

func (t *terminal) press(keys string) {
	if _, err := t.WriteString(keys); err != nil {
		t.Fatal(err)
	}
}

// enter types keys, and waits for each of the texts and then for the prompt.
func (t *terminal) enter(keys string, texts ...string) {
	t.Helper()
	t.press(keys)
	for _, text := range append(texts, "default> ") {
		t.expect(text)
	}
}

func TestShell(t *testing.T) {
	h := newHome(t)
	h.sql(`CREATE TABLE harvests STORED AS ORC AS SELECT '茶叶' AS crop, 12 AS kilograms UNION ALL SELECT 'a\tb', NULL`)
	term := h.terminal()

	const table = `┌────────┬───────────┐
│ crop   │ kilograms │
│ string │       int │
├────────┼───────────┤
│ 茶叶   │        12 │
│ a\tb   │      NULL │
└────────┴───────────┘
`
	// Two lines, with a table and a column completed.
	term.enter("SELECT * FROM harv\t\rORDER BY kil\t;\r", table, "Time taken")
	term.enter("SELECT crops FROM harvests;\r", "FAILED", "\n  SELECT crops FROM harvests;\n         ^\n")
	term.enter("SET my.password=sesame; SELECT space(100) AS wide, '茶' AS next;\r", "\nnext  茶\n", "Time taken")

	// Ctrl-C ends only the statement.
	term.press("SELECT TRANSFORM (crop) USING 'sleep 60' FROM harvests;\r")
	term.expect("░")
	term.enter("\x03", "Cancelled")
	term.enter("SELECT 6 * 7;\r", "│  42 │")
	if term.press("\x04"); term.shell.Wait() != nil {
		t.Errorf("Ctrl-D gave %v", term.shell.ProcessState)
	}

	term = h.terminal()
	term.enter("\x1b[A\r", "│  42 │")
	if history, err := os.ReadFile(filepath.Join(h.dir, "shell-history")); err != nil || bytes.Contains(history, []byte("sesame")) {
		t.Errorf("the history is %q, %v", history, err)
	}
	if term.press("quit\r"); term.shell.Wait() != nil {
		t.Errorf("quit gave %v", term.shell.ProcessState)
	}
}
