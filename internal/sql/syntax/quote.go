package syntax

import "strings"

// Quote returns name in backticks.
func Quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// Requote rewrites a statement in which double quotes hold names, as in standard SQL, to use backticks.
// Text that is stored from it then means the same in every session.
func Requote(text string) string {
	var out strings.Builder
	for i := 0; i < len(text); {
		end := i + 1
		switch {
		case isCommentStart(text[i:]):
			end, _ = commentEnd(text, i)
		case text[i] == '\'' || text[i] == '`':
			end, _ = quoteEnd(text, i)
		case text[i] == '"':
			var closed bool
			if end, closed = nameEnd(text, i); closed {
				out.WriteString(Quote(strings.ReplaceAll(text[i+1:end-1], `""`, `"`)))
				i = end
			}
		}
		out.WriteString(text[i:end])
		i = end
	}
	return out.String()
}

// Qualify puts database before each of the given names, which come from parsing text at start.
func Qualify(text string, start Pos, database string, names []Name) string {
	places := make(map[Pos]bool, len(names))
	for _, name := range names {
		places[name.Pos] = true
	}
	var out strings.Builder
	copied := int32(0)
	for _, t := range lex(text, start) {
		if places[Pos{File: start.File, Line: int(t.line), Col: int(t.col)}] {
			out.WriteString(text[copied:t.start] + Quote(database) + ".")
			copied = t.start
		}
	}
	return out.String() + text[copied:]
}
