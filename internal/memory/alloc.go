package memory

import "unsafe"

// hugePage is the size from which an allocation is worth backing with huge pages.
const hugePage = 2 << 20

// Alloc returns n zeroed, 8-byte aligned elements, which must hold no pointers.
// Large ones are backed by huge pages where the system has them: touching fresh
// memory 4 KiB at a time otherwise costs more than copying into it.
func Alloc[T any](n int) []T {
	var element T
	size := int(unsafe.Sizeof(element))
	// Go aligns an allocation of 16 bytes or more to 8.
	s := make([]T, n, max(n, 16/size))
	if n*size >= hugePage {
		adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), n*size))
	}
	return s
}

// AllocToFill returns n zeroed, 8-byte aligned bytes that the caller will fill at once and read in order.
// Huge pages would gain little there, and in a virtual machine they are the ones that the host has
// taken back, which cost ten times as much to touch. So it maps small pages, all in one call.
func AllocToFill(n int) []byte {
	b := make([]byte, n, max(n, 16))
	if n >= hugePage {
		populate(b)
	}
	return b
}

// Aligned reports whether b starts at a multiple of 8 bytes.
func Aligned(b []byte) bool { return uintptr(unsafe.Pointer(unsafe.SliceData(b)))%8 == 0 }
