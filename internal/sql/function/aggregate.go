package function

import "math"

func statisticalAggregates() []Func {
	pairs := func(name, doc, want string, resolve aggregateResolver) Func {
		return Func{Name: name, Usage: name + "(y, x)", Doc: doc, aggregate: resolve,
			Examples: shows(name+"(y, x) FROM (SELECT stack(3, 1, 0, 5, 2, 9, NULL) AS (y, x)) t", want)}
	}
	return []Func{
		{Name: "var_pop", Aliases: []string{"variance"}, Usage: "var_pop(x)", Doc: "The variance of a population.", Examples: over("var_pop(x)", "1, 3", "1.0"),
			aggregate: ofOne(func(m moments) (float64, bool) { return m.xx / m.n, true })},
		{Name: "var_samp", Usage: "var_samp(x)", Doc: "The variance of a sample; NULL for one row.", Examples: over("var_samp(x)", "1, 3", "2.0"),
			aggregate: ofOne(func(m moments) (float64, bool) { return m.xx / (m.n - 1), m.n > 1 })},
		{Name: "stddev_pop", Aliases: []string{"std", "stddev"}, Usage: "stddev_pop(x)", Doc: "The standard deviation of a population.",
			Examples: over("stddev(x)", "1, 5", "2.0"), aggregate: ofOne(func(m moments) (float64, bool) { return math.Sqrt(m.xx / m.n), true })},
		{Name: "stddev_samp", Usage: "stddev_samp(x)", Doc: "The standard deviation of a sample; NULL for one row.", Examples: over("stddev_samp(x)", "1, 3, 5", "2.0"),
			aggregate: ofOne(func(m moments) (float64, bool) { return math.Sqrt(m.xx / (m.n - 1)), m.n > 1 })},
		pairs("covar_pop", "The covariance of a population. This and the following skip rows in which y or x is NULL.", "2.0",
			ofTwo(func(m moments) (float64, bool) { return m.xy / m.n, true })),
		pairs("covar_samp", "The covariance of a sample.", "4.0", ofTwo(func(m moments) (float64, bool) { return m.xy / (m.n - 1), m.n > 1 })),
		pairs("corr", "Pearson's correlation; NULL if y or x does not vary.", "0.9999999999999999",
			ofTwo(func(m moments) (float64, bool) {
				return m.xy / math.Sqrt(m.yy) / math.Sqrt(m.xx), m.xx != 0 && m.yy != 0
			})),
		pairs("regr_slope", "The slope of the least-squares line.", "2.0", ofTwo(func(m moments) (float64, bool) { return m.xy / m.xx, m.xx != 0 })),
		pairs("regr_intercept", "Where the least-squares line meets x = 0.", "1.0",
			ofTwo(func(m moments) (float64, bool) { x, y := m.means(); return y - m.xy/m.xx*x, m.xx != 0 })),
		pairs("regr_r2", "The share of y's variance that the line explains.", "1.0", ofTwo(func(m moments) (float64, bool) {
			if m.yy == 0 {
				return 1, m.xx != 0
			}
			return m.xy * m.xy / m.xx / m.yy, m.xx != 0
		})),
		pairs("regr_sxx", "The sum of squares of x about its mean.", "2.0", ofTwo(func(m moments) (float64, bool) { return m.xx, true })),
		pairs("regr_syy", "The sum of squares of y about its mean.", "8.0", ofTwo(func(m moments) (float64, bool) { return m.yy, true })),
		pairs("regr_sxy", "The sum of products of y and x about their means.", "4.0", ofTwo(func(m moments) (float64, bool) { return m.xy, true })),
		pairs("regr_avgx", "The mean of x.", "1.0", ofPairs(mean.resolve, 1)),
		pairs("regr_avgy", "The mean of y.", "3.0", ofPairs(mean.resolve, 0)),
		pairs("regr_count", "The number of rows.", "2", ofPairs(resolveCount, 0)),
	}
}

func basicAggregates() []Func {
	return []Func{
		{Name: "count", Usage: "count(*), count([DISTINCT] a, ...)", Doc: "The number of rows, or of those in which no argument is NULL.",
			Examples: over("count(*), count(x)", "1, NULL", "2\t1"), aggregate: resolveCount},
		{Name: "sum", Usage: "sum([DISTINCT] x)", Doc: "The total, as a bigint, a double, or a decimal with ten more digits. NULL if there is no value.",
			Examples: over("sum(x)", "1.25, 2, NULL", "3.25"), aggregate: total.resolve},
		{Name: "avg", Usage: "avg([DISTINCT] x)", Doc: "The mean, as a double, or a decimal with four more digits of scale.",
			Examples: over("avg(x)", "1.5, 2", "1.75000"), aggregate: mean.resolve},
		{Name: "min", Usage: "min(a)", Doc: "The least value.", Examples: over("min(x)", "3, NULL, -2", "-2"), aggregate: extreme(-1)},
		{Name: "max", Usage: "max(a)", Doc: "The greatest value. Arrays and structs compare part by part.", Examples: over("max(x)", "'b', 'ab'", "b"), aggregate: extreme(1)},
	}
}

func internalAggregates() []Func {
	return []Func{
		{Name: "$sum0", Usage: "$sum0(x)", aggregate: totalOrZero.resolve},
		{Name: "any_value", Usage: "any_value(a)", aggregate: extreme(0)},
	}
}

// over makes an example of an aggregate over a column x with the given values.
func over(call, values, want string) []Example {
	return shows(call+" FROM (SELECT explode(array("+values+")) AS x) t", want)
}
