package mapreduce

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
)

// Init must be the first call in main of a binary whose jobs may run on a cluster.
// In a container it does the container's work and exits; anywhere else it returns at once.
func Init() { _ = definedPrograms }

// Main is a whole main function for a command that runs one job:
//
//	command [-D key=value]... [-files a,b] [-archives a,b] INPUT... OUTPUT
//
// Each INPUT is one [Input], and the command line overrides the options. Main
// calls [Init], prints progress, kills the job on an interrupt, keeps the process
// near howdah.memory, and exits with 1 if the job fails and 2 on bad usage.
func (p *Program[K, V]) Main(options ...Option) {
	Init()
	name := filepath.Base(os.Args[0])
	job := p.NewJob(append(append([]Option{Progress(os.Stderr)}, options...), parseArgs(name, os.Args[1:])...)...)
	job.ownsProcess = true
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := job.WaitForCompletion(ctx)
	stop()
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		os.Exit(1)
	}
}

// parseArgs returns the options that a command line gives, or exits.
func parseArgs(name string, args []string) (options []Option) {
	flags := flag.NewFlagSet(name, flag.ExitOnError)
	flags.Usage = func() {
		fmt.Fprintf(flags.Output(), "usage: %s [flags] INPUT... OUTPUT\n", name)
		flags.PrintDefaults()
	}
	flags.Func("D", "set a configuration `key=value`", func(setting string) error {
		key, value, ok := strings.Cut(setting, "=")
		if !ok {
			return errors.New("want key=value")
		}
		options = append(options, Set(key, value))
		return nil
	})
	for flagName, option := range map[string]func(string) Option{"files": File, "archives": Archive} {
		flags.Func(flagName, "ship these comma-separated `paths` to the tasks", func(paths string) error {
			for path := range strings.SplitSeq(paths, ",") {
				options = append(options, option(path))
			}
			return nil
		})
	}
	_ = flags.Parse(detachSettings(args)) // exits on an error
	paths := flags.Args()
	if len(paths) < 2 {
		flags.Usage()
		os.Exit(2)
	}
	for _, input := range paths[:len(paths)-1] {
		options = append(options, Input(input))
	}
	return append(options, Output(paths[len(paths)-1]))
}

// detachSettings spells Hadoop's -Dkey=value as package flag needs it.
func detachSettings(args []string) (detached []string) {
	for _, arg := range args {
		if setting, ok := strings.CutPrefix(arg, "-D"); ok && setting != "" {
			detached, arg = append(detached, "-D"), setting
		}
		detached = append(detached, arg)
	}
	return detached
}
