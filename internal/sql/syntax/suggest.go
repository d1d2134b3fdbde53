package syntax

import "fmt"

// Suggest returns `; did you mean "x"?` for the candidate that name is most likely a slip for,
// or "" if none is close. It is meant for the end of an error message.
func Suggest(name string, candidates []string) string {
	if best := closest(name, candidates); best != "" {
		return fmt.Sprintf("; did you mean %q?", best)
	}
	return ""
}

func closest(name string, candidates []string) string {
	const longestName = 256
	if len(name) > longestName {
		return ""
	}
	best, limit := "", min(len(name)/3+1, len(name)-1, 3)
	for _, c := range candidates {
		if c == name || max(len(c)-len(name), len(name)-len(c)) > limit {
			continue
		}
		if d := editDistance(name, c); d <= limit {
			best, limit = c, d-1
		}
	}
	return best
}

// editDistance counts the insertions, deletions, replacements and swaps that turn a into b.
func editDistance(a, b string) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range old {
		old[j] = j
	}
	for i := range len(a) {
		row[0] = i + 1
		for j := range len(b) {
			replace := old[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, old, row = old, row, older
	}
	return old[len(b)]
}
