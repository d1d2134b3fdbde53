package format

import (
	"strings"
	"time"

	"github.com/howdah-mr/howdah/internal/conf"
	"github.com/howdah-mr/howdah/internal/types"
)

// Zone returns the session's time zone, in which instants are spelled and old Parquet timestamps are read.
func Zone(cfg *conf.Conf) *time.Location {
	if name := cfg.Get("hive.local.time.zone"); name != "" && !strings.EqualFold(name, "LOCAL") {
		if zone, err := types.LoadZone(name); err == nil {
			return zone
		}
	}
	return time.Local
}
