package function

// NeedsJava reports whether every call of f is refused, as it stands for Java code.
func (f *Func) NeedsJava() bool { return f.Topic == "Java" || f.Name == "reflect" }
