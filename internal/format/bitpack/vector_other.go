//go:build !amd64

package bitpack

func unpackGroups[T Integer]([]T, []byte, int, Order) int { return 0 }

func greatestOfGroups([]int32) (greatest uint32, n int) { return 0, 0 }

func varintGroups([]int64, []byte) (count, used int) { return 0, 0 }

func unzigzagGroups[T Integer]([]T) int { return 0 }

func expandGroups(_, _ []int32, _ []byte, _ int32) (rows, used int) { return 0, 0 }

func repeatGroups([]int32, []byte, int, uint32) (n, used int) { return 0, 0 }
