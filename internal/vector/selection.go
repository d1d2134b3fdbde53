package vector

// Selection lists rows by position. Where a function says so, nil means every row.
type Selection []int32

// Range returns the rows from start up to end, in buf's array if it is large enough.
func Range(buf Selection, start, end int) Selection {
	buf = Resize(buf, end-start)
	for i := range buf {
		buf[i] = int32(start + i)
	}
	return buf
}

// True returns the rows of the boolean v that are true and not NULL, as [Where] does.
func (v *Vector) True(buf Selection) Selection {
	if !v.HasNulls() {
		return Where(buf, v.Bools)
	}
	buf = Resize(buf, len(v.Bools)+1)
	n, nulls := 0, v.Nulls[:len(v.Bools)]
	for i, b := range v.Bools {
		buf[n] = int32(i)
		n += Bit(b) &^ Bit(nulls[i])
	}
	return buf[:n]
}

// Where returns the positions of marks that are true, in buf's array if it is
// large enough. The result is never nil.
func Where(buf Selection, marks []bool) Selection {
	buf = Resize(buf, len(marks)+1)
	n := 0
	for i, marked := range marks {
		buf[n] = int32(i)
		n += Bit(marked)
	}
	return buf[:n]
}

// Pick returns s[i] for each i in rows, in buf's array if it is large enough.
// If rows ascend, buf may be s itself.
func Pick[T any](buf, s []T, rows Selection) []T {
	buf = Resize(buf, len(rows))
	for i, row := range rows {
		buf[i] = s[row]
	}
	return buf
}
