package text

import (
	"fmt"
	"strings"
	"time"

	"github.com/howdah-mr/howdah/internal/javatext"
	"github.com/howdah-mr/howdah/internal/types"
)

// A timestampFormat parses one of the spellings that the SerDe property timestamp.formats lists.
type timestampFormat func(text []byte) (types.Int128, bool)

// timestampFormats reads a list of patterns, in which a backslash keeps a comma from separating.
func timestampFormats(list string) ([]timestampFormat, error) {
	var formats []timestampFormat
	for pattern := range strings.SplitSeq(strings.ReplaceAll(list, `\,`, "\x00"), ",") {
		switch pattern = strings.ReplaceAll(pattern, "\x00", ","); {
		case pattern == "":
		case strings.EqualFold(pattern, "millis"):
			formats = append(formats, parseMillis)
		default:
			compiled, err := javatext.CompileDatePattern(pattern, javatext.DateTime)
			if err != nil {
				return nil, fmt.Errorf("the SerDe property timestamp.formats: %w", err)
			}
			formats = append(formats, func(text []byte) (types.Int128, bool) { return compiled.Parse(string(text), time.UTC) })
		}
	}
	return formats, nil
}

func parseMillis(text []byte) (types.Int128, bool) {
	millis, ok := types.ParseInt(text)
	seconds, millis := types.FloorDiv(millis, 1000)
	return types.Instant(seconds, millis*1e6), ok
}
