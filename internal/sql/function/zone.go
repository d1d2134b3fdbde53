package function

import "time"

// LoadZone returns the time zone with the given name.
func LoadZone(name string) (*time.Location, error) { return time.LoadLocation(name) }
