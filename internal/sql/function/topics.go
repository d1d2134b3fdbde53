package function

// topic is one section of the function reference.
type topic struct {
	title string
	funcs []Func
}

func topics() []topic {
	return []topic{}
}
