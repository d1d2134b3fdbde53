// Command gen writes the assembly of package text. It is a module of its own so
// that avo is no dependency of the product.
package main

import "github.com/mmcloughlin/avo/build"

func main() {

	markAVX2()
	markAVX512()
	numbersAVX2()
	datesAVX2()
	build.Generate()
}
