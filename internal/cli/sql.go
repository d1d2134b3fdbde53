package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/howdah-mr/howdah/internal/conf"
	"github.com/howdah-mr/howdah/internal/sql/driver"
	"github.com/howdah-mr/howdah/internal/sql/syntax"
)

var _ = register(newSQLCommand)

// The exit statuses of Hive's command, apart from those of statements.
const (
	exitBadFlag   = 1
	exitBadUsage  = 2
	exitNoScript  = 3
	exitPipeEnded = 128 + int(syscall.SIGPIPE)
)

func newSQLCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sql [-e SQL | -f FILE] [flags]",
		Short: "Run HiveQL, with the flags of the hive command",
		Long: "Run HiveQL from the command line, a file or standard input. Rows go to standard output and all else to\n" +
			"standard error. The first error ends the run. Long flags also work with one dash.",
		Example: "  howdah sql -e 'SHOW TABLES'\n  howdah sql -S -f daily.hql --hivevar day=2026-05-01 > report.tsv",
		// Hive's flags may have one dash.
		DisableFlagParsing: true,
	}
	flags := declareSQLFlags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := flags.parse(cmd.Flags(), args); err != nil {
			return err
		}
		if flags.help {
			return cmd.Help()
		}
		if flags.plan != "" {
			return driver.RunPlan(cmd.Context(), flags.plan, cmd.InOrStdin(), cmd.OutOrStdout())
		}
		return runSQL(cmd, flags)
	}
	return cmd
}

func runSQL(cmd *cobra.Command, flags *sqlFlags) error {
	// A closed pipe must come back as an error, so that the session can tidy up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx := cmd.Context()
	session, err := openSession(cmd, flags)
	if err != nil {
		return err
	}
	err = runSession(cmd, session, flags)
	if closeErr := session.Close(); closeErr != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "howdah:", closeErr) // the statements stand, so the status is theirs
	}
	if _, chosen := errors.AsType[*exitError](err); chosen {
		return err
	}
	switch {
	case errors.Is(err, syscall.EPIPE) && errors.Is(err, driver.ErrOutput):
		return exitWith(exitPipeEnded, nil)
	case err != nil && ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil && !errors.Is(err, driver.ErrQuit):
		fmt.Fprintln(cmd.ErrOrStderr(), driver.Report(err))
		return exitWith(driver.ExitStatus(err), nil)
	case session.Ignored() > 0:
		return fmt.Errorf("%d command(s) failed, and hive.cli.errors.ignore let the script go on", session.Ignored())
	}
	return nil
}

func openSession(cmd *cobra.Command, flags *sqlFlags) (*driver.Session, error) {
	cfg, err := conf.Load()
	if err != nil {
		return nil, err
	}
	for name, value := range flags.settings {
		cfg.Set(name, value)
	}
	options := driver.Options{
		Conf: cfg, Variables: flags.variables, Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(),
		Silent: flags.silent, Echo: flags.verbose, OwnsProcess: true,
	}
	if self, err := os.Executable(); err == nil {
		options.Child = []string{self, "sql", "-plan"}
	}
	return driver.Open(cmd.Context(), options)
}

// runSession follows Hive's order: the database, the init files, then the script.
func runSession(cmd *cobra.Command, session *driver.Session, flags *sqlFlags) error {
	ctx, printer := cmd.Context(), driver.NewPrinter(cmd.OutOrStdout())
	runFile := func(name string) error {
		script, err := session.ReadScript(name)
		if err != nil {
			return exitWith(exitNoScript, fmt.Errorf("read the script: %w", err))
		}
		return session.Run(ctx, name, script, printer)
	}
	if flags.database != "" {
		if err := session.Run(ctx, "--database", "USE "+syntax.Quote(flags.database), printer); err != nil {
			return err
		}
	}
	wasSilent := session.SetSilent(true)
	for _, name := range initFiles(flags.init) {
		if err := runFile(name); err != nil {
			return err
		}
	}
	session.SetSilent(wasSilent)
	switch {
	case flags.hasSQL:
		return session.Run(ctx, "", flags.sql, printer)
	case flags.file != "":
		return runFile(flags.file)
	}
	return runInput(cmd, session, printer)
}

func runInput(cmd *cobra.Command, session *driver.Session, printer driver.Results) error {
	type input struct {
		script string
		err    error
	}
	read := make(chan input, 1)
	go func() {
		data, readErr := io.ReadAll(cmd.InOrStdin())
		script, err := driver.DecodeScript(data)
		read <- input{script, errors.Join(readErr, err)}
	}()
	select {
	case <-cmd.Context().Done():
		return context.Cause(cmd.Context())
	case in := <-read:
		if in.err != nil {
			return in.err
		}
		return session.Run(cmd.Context(), "", in.script, printer)
	}
}

// initFiles returns the files given with -i, or else every .hiverc that exists.
func initFiles(given []string) []string {
	if len(given) > 0 {
		return given
	}
	var found []string
	for _, place := range [][2]string{{"HIVE_HOME", "bin"}, {"HIVE_CONF_DIR", ""}, {"HOME", ""}} {
		if dir := os.Getenv(place[0]); dir != "" {
			name := filepath.Join(dir, place[1], ".hiverc")
			if _, err := os.Stat(name); err == nil {
				found = append(found, name)
			}
		}
	}
	return found
}
