package function

import (
	"fmt"
	"strings"
)

// AddClass makes name stand for a Java class, as CREATE FUNCTION does. One of Hive's own
// classes stands for the built-in that it implements. For any other, AddClass returns
// the error that every call of name will also give.
func (r *Registry) AddClass(name, class string) error {
	if f := builtinOfClass(class); f != nil {
		r.add(name, f)
		return nil
	}
	err := fmt.Errorf("function %s is the Java class %s, and howdah runs no Java; "+
		"use a built-in function, CREATE TEMPORARY MACRO, TRANSFORM with a script, or a function written in Go", name, class)
	r.add(name, &Func{Name: strings.ToLower(name), Usage: name + "(...)", Doc: "The Java class " + class + ".", Topic: "Java",
		scalar: func(*call) (*Scalar, error) { return nil, err }})
	return err
}

// builtinOfClass relies on Hive's habit of naming a class after its function.
func builtinOfClass(class string) *Func {
	name, ok := strings.CutPrefix(class, "org.apache.hadoop.hive.ql.udf.")
	if !ok {
		return nil
	}
	name = strings.TrimPrefix(name[strings.LastIndexByte(name, '.')+1:], "Generic")
	for _, prefix := range []string{"UDF", "UDAF", "UDTF"} {
		name = strings.TrimPrefix(name, prefix)
	}
	switch name = strings.ToLower(name); name {
	case "average":
		name = "avg"
	case "json":
		name = "getjsonobject"
	case "date":
		name = "todate"
	case "correlation":
		name = "corr"
	case "covariance":
		name = "covarpop"
	case "covariancesample":
		name = "covarsamp"
	case "stdsample":
		name = "stddevsamp"
	case "variancesample":
		name = "varsamp"
	}
	for alias, f := range builtins() {
		if strings.ReplaceAll(alias, "_", "") == name {
			return f
		}
	}
	return nil
}
