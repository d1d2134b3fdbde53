package types

import (
	"strconv"
	"time"
)

// Instant returns the timestamp or day-time interval of so many seconds and
// nanoseconds, either of which may be negative or large.
func Instant(seconds, nanos int64) Int128 {
	carry, nanos := FloorDiv(nanos, NanosPerSecond)
	return Int128{Hi: seconds + carry, Lo: uint64(nanos)}
}

// ScanDate reads y-M-d from the start of b, without checking that there is such a day.
func ScanDate(b []byte) (year, month, day int, rest []byte, ok bool) {
	if len(b) >= 10 && b[4] == '-' && b[7] == '-' {
		y0, y1, y2, y3, m0, m1, d0, d1 := b[0]-'0', b[1]-'0', b[2]-'0', b[3]-'0', b[5]-'0', b[6]-'0', b[8]-'0', b[9]-'0'
		if max(y0, y1, y2, y3, m0, m1, d0, d1) <= 9 {
			return int(y0*10+y1)*100 + int(y2*10+y3), int(m0*10 + m1), int(d0*10 + d1), b[10:], true
		}
	}
	b, negative := cutSign(b)
	year, b, hasYear := cutNumber(b, 9)
	month, b, hasMonth := cutField(b, '-', 2)
	day, b, hasDay := cutField(b, '-', 2)
	if negative {
		year = -year
	}
	return year, month, day, b, hasYear && hasMonth && hasDay
}

// CutDate reads a valid y-M-d from the start of b.
func CutDate(b []byte) (days int64, rest []byte, ok bool) {
	year, month, day, rest, ok := ScanDate(b)
	if !ok || month < 1 || month > 12 || day < 1 || day > 28 && day > DaysInMonth(year, month) {
		return 0, b, false
	}
	return Days(year, month, day), rest, true
}

// ParseDate reads a valid y-M-d. Blanks may come before it, and anything after.
func ParseDate(b []byte) (int64, bool) {
	days, _, ok := CutDate(TrimBlanks(b))
	return days, ok
}

// CutTime reads a valid H:m[:s[.f]] from the start of b, as the time since midnight.
func CutTime(b []byte) (sinceMidnight Int128, rest []byte, ok bool) {
	hour, b, hasHour := cutNumber(b, 2)
	minute, b, hasMinute := cutField(b, ':', 2)
	second, nanos := 0, 0
	if n, after, found := cutField(b, ':', 2); found {
		second = n
		nanos, b = cutNanos(after)
	}
	return Int128{Hi: int64(hour*3600 + minute*60 + second), Lo: uint64(nanos)}, b,
		hasHour && hasMinute && hour < 24 && minute < 60 && second < 60
}

// cutNanos reads a point and up to nine digits, if b starts so.
func cutNanos(b []byte) (nanos int, rest []byte) {
	n, rest, ok := cutField(b, '.', 9)
	if !ok {
		return 0, b
	}
	return n * int(powersOfTen[10-(len(b)-len(rest))].Lo), rest
}

// ParseTimestamp reads a timestamp as Hive's text format does: a date,
// a blank or T, and a time. A bare date or a zone makes it fail.
func ParseTimestamp(b []byte) (Int128, bool) {
	days, b, ok := CutDate(TrimBlanks(b))
	if !ok || len(b) == 0 || b[0] != ' ' && b[0] != 'T' {
		return Int128{}, false
	}
	t, rest, ok := CutTime(b[1:])
	t.Hi += days * SecondsPerDay
	return t, ok && len(rest) == 0
}

// ParseTimestampLocalTZ reads a date, an optional time and an optional zone, which is otherwise the given one.
func ParseTimestampLocalTZ(b []byte, zone *time.Location) (Int128, bool) {
	days, b, ok := CutDate(TrimBlanks(b))
	if !ok {
		return Int128{}, false
	}
	var wall Int128
	if len(b) > 1 && (b[0] == ' ' || b[0] == 'T') && b[1]-'0' <= 9 {
		if wall, b, ok = CutTime(b[1:]); !ok {
			return Int128{}, false
		}
	}
	if b = TrimBlanks(b); len(b) > 0 {
		var err error
		if zone, err = LoadZone(string(b)); err != nil {
			return Int128{}, false
		}
	}
	wall.Hi = FromWallClock(wall.Hi+days*SecondsPerDay, zone)
	return wall, true
}

// AppendDate appends yyyy-MM-dd.
func AppendDate(dst []byte, days int64) []byte {
	year, month, day := Civil(days)
	switch {
	case year < 0:
		dst = AppendPadded(append(dst, '-'), uint64(-year), 4)
	case year > 9999:
		dst = strconv.AppendInt(append(dst, '+'), int64(year), 10)
	default:
		y := uint32(year)
		dst = append(dst, byte('0'+y/1000), byte('0'+y/100%10), byte('0'+y/10%10), byte('0'+y%10))
	}
	return appendField(appendField(dst, '-', uint32(month)), '-', uint32(day))
}

// AppendTimestamp appends yyyy-MM-dd HH:mm:ss and the fraction, if any, without trailing zeros.
func AppendTimestamp(dst []byte, t Int128) []byte {
	days, seconds := FloorDiv(t.Hi, SecondsPerDay)
	dst = appendTime(AppendDate(dst, days), uint32(seconds))
	if t.Lo == 0 {
		return dst
	}
	dst = AppendPadded(append(dst, '.'), t.Lo, 9)
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// AppendTimestampLocalTZ appends an instant as it is in zone, such as 2020-01-31 08:00:00.0 Asia/Kolkata.
func AppendTimestampLocalTZ(dst []byte, t Int128, zone *time.Location) []byte {
	t.Hi = ToWallClock(t.Hi, zone)
	if dst = AppendTimestamp(dst, t); t.Lo == 0 {
		dst = append(dst, ".0"...)
	}
	return append(append(dst, ' '), zone.String()...)
}

// appendTime appends a blank and HH:mm:ss.
func appendTime(dst []byte, seconds uint32) []byte {
	return appendField(appendField(appendField(dst, ' ', seconds/3600), ':', seconds/60%60), ':', seconds%60)
}

// appendField appends a separator and two digits.
func appendField(dst []byte, separator byte, n uint32) []byte {
	return append(dst, separator, byte('0'+n/10), byte('0'+n%10))
}

// ParseIntervalYearMonth reads [-]y-m as months.
func ParseIntervalYearMonth(b []byte) (int64, bool) {
	b, negative := cutSign(TrimBlanks(b))
	years, b, hasYears := cutNumber(b, 9)
	months, b, hasMonths := cutField(b, '-', 9)
	total := int64(years)*12 + int64(months)
	if negative {
		total = -total
	}
	return total, hasYears && hasMonths && len(b) == 0 && months < 12
}

// AppendIntervalYearMonth appends [-]y-m.
func AppendIntervalYearMonth(dst []byte, months int64) []byte {
	if months < 0 {
		dst, months = append(dst, '-'), -months
	}
	return strconv.AppendInt(append(strconv.AppendInt(dst, months/12, 10), '-'), months%12, 10)
}

// ParseIntervalDayTime reads [-]d H:m:s[.f].
func ParseIntervalDayTime(b []byte) (Int128, bool) {
	b, negative := cutSign(TrimBlanks(b))
	days, b, ok := cutNumber(b, 10)
	if !ok || len(b) == 0 || b[0] != ' ' {
		return Int128{}, false
	}
	t, rest, ok := CutTime(b[1:])
	if t.Hi += int64(days) * SecondsPerDay; negative {
		t = Instant(-t.Hi, -int64(t.Lo))
	}
	return t, ok && len(rest) == 0
}

// AppendIntervalDayTime appends [-]d HH:mm:ss.fffffffff.
func AppendIntervalDayTime(dst []byte, t Int128) []byte {
	if t.Hi < 0 {
		dst, t = append(dst, '-'), Instant(-t.Hi, -int64(t.Lo))
	}
	dst = appendTime(strconv.AppendInt(dst, t.Hi/SecondsPerDay, 10), uint32(t.Hi%SecondsPerDay))
	return AppendPadded(append(dst, '.'), t.Lo, 9)
}
