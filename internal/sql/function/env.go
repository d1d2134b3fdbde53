package function

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/howdah-mr/howdah/internal/conf"
	"github.com/howdah-mr/howdah/internal/types"
)

// HiveVersion is the key that chooses between defaults that changed from one Hive to the next.
var HiveVersion = conf.Int("howdah.hive.version", 4,
	"The Hive whose defaults apply: NULL order, date leniency and bucketing.", conf.Min(1), conf.Max(4))

var (
	overflowKey = conf.Enum("howdah.sql.overflow", "error", []string{"error", "hive"},
		"What integer and decimal overflow does: fail the query, or wrap and give NULL as Hive does.")
	regexTimeoutKey = conf.Duration("howdah.sql.regex.timeout", 10*time.Second, time.Second,
		"The longest that a regular expression may backtrack over one value.")
	timeZoneKey = conf.String("hive.local.time.zone", "LOCAL",
		"The zone of current_timestamp, unix_timestamp and from_unixtime; LOCAL is the machine's.")
	formatterKey = conf.Enum("hive.datetime.formatter", "DATETIME", []string{"DATETIME", "SIMPLE"},
		"Whether date patterns are those of java.time or of SimpleDateFormat, which is the default before Hive 4.")
	strictTypesKey = conf.Bool("hive.strict.checks.type.safety", false,
		"Refuse to compare a bigint or decimal with a string, or a bigint with a double.")
	strictTimestampsKey = conf.Bool("hive.strict.timestamp.conversion", false,
		"Refuse casts between numbers and dates or timestamps.")
	timestampSecondsKey = conf.Bool("hive.int.timestamp.conversion.in.seconds", false,
		"Read an integer that is cast to a timestamp as seconds, not milliseconds.")
)

// Env is all that a function may know besides its arguments. It is fixed for a
// statement, and travels to its tasks.
type Env struct {
	WrapOverflow       bool // overflow wraps or gives NULL, as in Hive, instead of failing
	HiveVersion        int
	TimeZone           string    // a name that [types.LoadZone] knows; empty means UTC
	Now                time.Time // when the statement started
	User, Database     string
	SimpleDatePatterns bool // patterns are SimpleDateFormat's
	StrictTypes        bool
	StrictTimestamps   bool
	TimestampSeconds   bool
	RegexTimeout       time.Duration
}

// NewEnv returns the environment of a statement that starts now in the given database.
func NewEnv(cfg *conf.Conf, database string) (*Env, error) {
	env := &Env{
		WrapOverflow:     strings.EqualFold(overflowKey.Get(cfg), "hive"),
		HiveVersion:      HiveVersion.Get(cfg),
		TimeZone:         timeZoneKey.Get(cfg),
		Now:              time.Now().Truncate(time.Millisecond),
		User:             conf.User(),
		Database:         database,
		StrictTypes:      strictTypesKey.Get(cfg),
		StrictTimestamps: strictTimestampsKey.Get(cfg),
		TimestampSeconds: timestampSecondsKey.Get(cfg),
		RegexTimeout:     regexTimeoutKey.Get(cfg),
	}
	if mode := cfg.Get("hive.mapred.mode"); mode != "" {
		env.StrictTypes = !strings.EqualFold(mode, "nonstrict")
	}
	env.SimpleDatePatterns = env.HiveVersion < 4
	if formatter, set := formatterKey.Lookup(cfg); set {
		env.SimpleDatePatterns = strings.EqualFold(formatter, "SIMPLE")
	}
	if env.TimeZone == "" || strings.EqualFold(env.TimeZone, "LOCAL") {
		env.TimeZone = machineZone()
	} else if _, err := types.LoadZone(env.TimeZone); err != nil {
		return nil, fmt.Errorf("%s: %w", timeZoneKey.Name(), err)
	}
	return env, nil
}

// Location returns the session's time zone.
func (e *Env) Location() *time.Location {
	zone, err := types.LoadZone(e.TimeZone)
	if err != nil {
		return time.UTC // as the JVM does with a TZ that it does not know
	}
	return zone
}

// machineZone names this machine's zone, so that tasks on other machines use it too.
func machineZone() string {
	name, set := os.LookupEnv("TZ")
	if !set {
		var err error
		if name, err = os.Readlink("/etc/localtime"); err != nil {
			return "Local"
		}
	}
	if _, after, found := strings.Cut(name, "zoneinfo/"); found {
		return after
	}
	return strings.TrimPrefix(name, ":")
}
