package program

// The readers of little-endian numbers. Package encoding/binary would bring reflect into the module.

func u16(b []byte) uint16 { return uint16(b[0]) | uint16(b[1])<<8 }

func u32(b []byte) uint32 {
	_ = b[3] // one bounds check for all four
	return uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24
}

func u64(b []byte) uint64 { return uint64(u32(b)) | uint64(u32(b[4:]))<<32 }

// signed extends a little-endian number of up to eight bytes.
func signed(data []byte) uint64 {
	var n uint64
	for _, b := range data {
		n = n>>8 | uint64(b)<<56
	}
	return uint64(int64(n) >> (64 - 8*len(data)))
}
