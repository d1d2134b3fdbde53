package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/howdah-mr/howdah/internal/platform"
	"github.com/howdah-mr/howdah/internal/runner/yarn"
	"github.com/howdah-mr/howdah/internal/sql/exec"
	"github.com/howdah-mr/howdah/internal/streaming"
	"github.com/howdah-mr/howdah/internal/task"
)

var _ = register(func() *cobra.Command {
	return &cobra.Command{
		Use:    yarn.ContainerCommand,
		Short:  "Be an ApplicationMaster or a worker",
		Hidden: true,
		RunE: func(*cobra.Command, []string) error {
			platform.ServeIfContainer(containerPrograms)
			return errors.New("only a NodeManager starts this command")
		},
	}
})

func containerPrograms() task.Programs {
	programs := streaming.Programs()
	programs[exec.ProgramName] = exec.NewEngine(nil).Program
	return programs
}
