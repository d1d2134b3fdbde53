package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/howdah-mr/howdah/internal/conf"
)

var _ = register(func() *cobra.Command {
	return &cobra.Command{
		Use:   "settings [WORD]",
		Short: "List the settings that howdah reads, or those that mention WORD, with their values here",
		Args:  cobra.MaximumNArgs(1),
		RunE:  listSettings,
	}
})

func listSettings(cmd *cobra.Command, args []string) error {
	cfg, err := conf.Load()
	if err != nil {
		return err
	}
	word, found := strings.ToLower(strings.Join(args, "")), false
	for _, d := range conf.Declarations() {
		line := fmt.Sprintf("%s = %q", d.Name, d.Default)
		if value, ok := cfg.Lookup(d.Name); ok && cfg.IsSecret(d.Name) {
			line = d.Name + " is set, and hidden"
		} else if ok {
			line = fmt.Sprintf("%s = %q (default %q)", d.Name, value, d.Default)
		}
		line += "\n    " + d.Doc
		if old := conf.OldNames(d.Name); len(old) > 0 {
			line += " Also " + strings.Join(old, ", ") + "."
		}
		if strings.Contains(strings.ToLower(line), word) {
			fmt.Fprintln(cmd.OutOrStdout(), line)
			found = true
		}
	}
	if !found {
		return fmt.Errorf("no setting mentions %q", word)
	}
	return cfg.Validate()
}
