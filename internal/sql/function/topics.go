package function

import "slices"

// topic is one section of the function reference.
type topic struct {
	title string
	funcs []Func
}

func topics() []topic {
	return []topic{
		{"Operators", slices.Concat(arithmeticOperators(), comparisonOperators(), logicalOperators(), patternOperators())},
		{"Conditions", conditionalFunctions()},
		{"Casts", castFunctions()},
		{"Aggregates", slices.Concat(basicAggregates(), statisticalAggregates())},
		{"Window functions", windowFunctions()},
		{"", slices.Concat(checkFunctions(), internalAggregates())},
	}
}
