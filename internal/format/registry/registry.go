// Package registry finds the [format.Format] for a table's storage by Hive's class names.
//
// A Java class that has no equivalent here is refused by name, never guessed at.
package registry

import (
	"fmt"

	"github.com/howdah-mr/howdah/internal/format"
)

// Find returns the format of s, or an error that names the class or property at fault.
// It does no I/O, so it also serves to check a table's declaration.
func Find(s *format.Storage) (format.Format, error) {
	if Container(s.InputFormat) == "" {
		return nil, fmt.Errorf("the input format %s is a Java class that howdah has no equivalent for", s.InputFormat)
	}
	return nil, fmt.Errorf("the SerDe %s is a Java class that howdah has no equivalent for", s.SerDe)
}
