package syntax

// Placeholders returns the offsets of the question marks in a statement that are outside quotes and comments.
func Placeholders(text string) []int {
	var offsets []int
	for i := 0; i < len(text); {
		switch c := text[i]; {
		case c == '\'' || c == '"' || c == '`':
			i += quoteSpan(text[i:], SQL)
		case isCommentStart(text[i:]):
			i, _ = commentEnd(text, i)
		case c == '?':
			offsets = append(offsets, i)
			fallthrough
		default:
			i++
		}
	}
	return offsets
}
