// Package pipe runs a user's command as a filter, for Streaming and for SQL's TRANSFORM.
//
// The caller writes the child's input while a function of its own reads the output. The child
// leads a process group, and when [Process.Wait] or [Process.Kill] returns, nothing of that group
// is left. What the bytes mean is the caller's business.
package pipe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// A Command describes a child. Only Line is required.
type Command struct {
	Role string   // what errors call it: "mapper", "script"
	Line string   // as the user wrote it; see [Split]
	Dir  string   // its working directory, where a program is looked for first; "" is ours
	Env  []string // added to our own environment; see [Environment]

	IgnoreExitStatus bool
	ReporterPrefix   string                                 // "reporter:" if empty
	Counter          func(group, name string, amount int64) // for reporter:counter: lines
	Status           func(text string)                      // for reporter:status: lines
	Progress         func()                                 // for any line on stderr and any Write; it must be safe for concurrent use
	Log              io.Writer                              // gets the other lines on stderr
}

// ErrStoppedReading is what [Process.Write] returns once the child has closed its input or ended.
// Stop writing and call Wait, which tells whether the child failed.
var ErrStoppedReading = errors.New("the command stopped reading its input")

// lingering is how long a pipe may stay idle after the child has ended. Only a process that the
// child left in the background keeps one open that long.
const lingering = 2 * time.Second

// A Process is a running child. Call Wait or Kill.
type Process struct {
	command Command
	child   *exec.Cmd
	cancel  context.CancelCauseFunc
	ctx     context.Context

	stdin, stdout, stderr *os.File
	ended                 atomic.Bool
	watchers              sync.WaitGroup // the child's end, and its output
	exit                  error
	started               time.Time
	written               int
	stderrTail            chan string
	finish                func() error
}

// Start starts the command, and drain in a goroutine of its own with the child's standard output.
// If drain fails or ctx ends, the child is killed and Wait returns that error.
func Start(ctx context.Context, command Command, drain func(stdout io.Reader) error) (*Process, error) {
	p := &Process{command: command, started: time.Now(), stderrTail: make(chan string, 1)}
	if err := p.start(); err != nil {
		p.closePipes()
		return nil, fmt.Errorf("%s: cannot start: %w", command.describe(), err)
	}
	p.ctx, p.cancel = context.WithCancelCause(ctx)
	stopWatching := context.AfterFunc(p.ctx, p.killGroup)
	go func() { p.stderrTail <- command.readStderr(lingeringReader{p.stderr, &p.ended}) }()
	p.watchers.Go(func() {
		stdout := lingeringReader{p.stdout, &p.ended}
		err := drain(stdout)
		if err == nil {
			_, err = io.Copy(io.Discard, stdout)
		}
		if err != nil {
			p.cancel(err)
		}
	})
	p.watchers.Go(p.awaitExit)
	p.finish = sync.OnceValue(func() error {
		p.stdin.Close()
		p.watchers.Wait()
		stopWatching()
		p.killGroup()
		defer p.cancel(nil)
		defer p.closePipes()
		return p.outcome(<-p.stderrTail)
	})
	return p, nil
}

func (c *Command) describe() string {
	return strings.TrimSpace(fmt.Sprintf("%s %q", c.Role, c.Line))
}

func (p *Process) start() error {
	env := append(os.Environ(), p.command.Env...)
	if p.command.Dir != "" {
		env = append(env, "PWD="+p.command.Dir)
	}
	file, args, err := resolve(Split(p.command.Line), p.command.Dir, env)
	if err != nil {
		return err
	}
	var theirs [3]*os.File
	var errs [3]error
	theirs[0], p.stdin, errs[0] = os.Pipe()
	p.stdout, theirs[1], errs[1] = os.Pipe()
	p.stderr, theirs[2], errs[2] = os.Pipe()
	for _, f := range theirs {
		defer f.Close()
	}
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	widen(theirs[1])
	p.child = &exec.Cmd{
		Path: file, Args: args, Dir: p.command.Dir, Env: env,
		Stdin: theirs[0], Stdout: theirs[1], Stderr: theirs[2], SysProcAttr: processAttributes(),
	}
	return p.child.Start()
}

func (p *Process) awaitExit() {
	if p.exit = p.child.Wait(); p.exit != nil && !p.command.IgnoreExitStatus {
		p.killGroup()
	}
	p.ended.Store(true)
	for _, f := range []*os.File{p.stdin, p.stdout, p.stderr} {
		_ = f.SetDeadline(time.Now().Add(lingering)) // fails if it is closed already
	}
}

func (p *Process) killGroup() { _ = syscall.Kill(-p.child.Process.Pid, syscall.SIGKILL) } // fails if all have ended

func (p *Process) closePipes() {
	p.stdin.Close()
	p.stdout.Close()
	p.stderr.Close()
}

// lingeringReader ends when the child has ended and its pipe has been idle for a while.
type lingeringReader struct {
	pipe  *os.File
	ended *atomic.Bool
}

func (r lingeringReader) Read(b []byte) (int, error) {
	if r.ended.Load() {
		_ = r.pipe.SetReadDeadline(time.Now().Add(lingering)) // the Read reports any trouble
	}
	n, err := r.pipe.Read(b)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = io.EOF
	}
	return n, err
}

// Write sends b to the child's standard input, unbuffered.
func (p *Process) Write(b []byte) (int, error) {
	n, err := p.stdin.Write(b)
	// Only a fast reader gets a wide pipe: a slow one would work through it for so long that it seemed hung.
	const proof, within = 1 << 20, 5 * time.Second
	if p.written += n; p.written-n < proof && p.written >= proof && time.Since(p.started) < within {
		widen(p.stdin)
	}
	if p.command.Progress != nil {
		p.command.Progress()
	}
	if errors.Is(err, syscall.EPIPE) || errors.Is(err, os.ErrDeadlineExceeded) {
		err = ErrStoppedReading
	}
	return n, err
}

// Wait ends the child's input and waits until it has exited and drain has returned.
// The error for a child that failed carries its exit status and the end of its stderr.
func (p *Process) Wait() error { return p.finish() }

// Kill ends the child now and waits for drain to return. After Wait it does nothing, so it can be deferred.
func (p *Process) Kill() {
	p.cancel(context.Canceled)
	_ = p.finish() // the caller has given up on the result
}

func (p *Process) outcome(stderrTail string) error {
	exit, _ := errors.AsType[*exec.ExitError](p.exit)
	if cause := context.Cause(p.ctx); cause != nil && (exit == nil || !exit.Exited()) {
		return cause // a child that failed by itself is the better explanation
	}
	if p.exit == nil || p.command.IgnoreExitStatus {
		return context.Cause(p.ctx)
	}
	if stderrTail != "" {
		stderrTail = "; its stderr ends:\n    " + strings.ReplaceAll(stderrTail, "\n", "\n    ")
	}
	return fmt.Errorf("%s: %w%s", p.command.describe(), p.exit, stderrTail)
}
