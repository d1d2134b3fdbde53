package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// A signal ends the job's commands and all that they started, and leaves no output.
func TestInterruptedStreamingLeavesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(dir+"/work/in.txt", []byte("one\n"))
	// The mapper's child holds this pipe open, so its end shows that the child is gone.
	check(syscall.Mkfifo(dir+"/alive", 0o600))
	var stderr bytes.Buffer
	cmd := exec.Command("howdah", "streaming", "-input", "in.txt", "-output", "out", "-mapper", "sh -c 'sleep 600 >../alive & wait'")
	cmd.Dir, cmd.Stderr = dir+"/work", &stderr
	cmd.Env = append(os.Environ(), "HOWDAH_HOME="+dir+"/home")
	check(cmd.Start())
	alive := must(os.Open(dir + "/alive"))
	defer alive.Close()

	check(cmd.Process.Signal(syscall.SIGINT))
	_ = cmd.Wait() // the exit code tells
	if n, _ := alive.Read(make([]byte, 1)); n != 0 || cmd.ProcessState.ExitCode() != 6 {
		t.Errorf("%v\n%s", cmd.ProcessState, &stderr)
	}
	if left := must(filepath.Glob(dir + "/work/*")); len(left) != 1 {
		t.Errorf("left %q", left)
	}
}
