//go:build !amd64

package bytemask

func classify(words []Word, data []byte, set *[5]byte) { classifyPortable(words, data, set) }
