package function

// Topics yields each section's title and functions, for the tests that run SQL.
func Topics(yield func(string, []Func) bool) {
	for _, t := range topics() {
		if t.title != "" && !yield(t.title, t.funcs) {
			return
		}
	}
}
