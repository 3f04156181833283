package program

// written returns the registers that an instruction overwrites, where dataEffect cannot say with what.
// It leaves out the scalable vector instructions.
func (w a64) written() uint32 {
	switch {
	case w&0x0a000000 == 0x08000000: // loads and stores
		return w.loadedRegisters() | w.movedBase()
	case w&0x1fe00000 == 0x1a400000: // ccmp, whose low bits are no register
		return 0
	case w&0x1c000000 == 0x10000000, w&0x0e000000 == 0x0a000000, // arithmetic
		w&0xffe00000 == 0xd5200000, // mrs, sysl
		w&0xbfe0ec00 == 0x0e002c00: // smov, umov
		return 1 << w.reg(0)
	case w&0x5f20fc00 == 0x1e200000, w&0x5f200000 == 0x1e000000: // between floating point and integers
		if kind := w.field(16, 3); kind != 2 && kind != 3 && kind != 7 { // scvtf, ucvtf and this fmov go the other way
			return 1 << w.reg(0)
		}
	}
	return 0
}

// loadedRegisters takes a load or a store, and returns the integer registers that it fills.
func (w a64) loadedRegisters() uint32 {
	first := uint32(1) << w.reg(0)
	isLoad := w.field(22, 1) == 1
	switch {
	case w.field(26, 1) == 1: // vector registers
	case w&0x3f000000 == 0x18000000: // from a literal
		if w.field(30, 2) != 3 { // prfm
			return first
		}
	case w&0x3e400000 == 0x28400000, w&0xbfe00000 == 0x88600000: // ldp; ldxp
		return first | 1<<w.reg(10)
	case w&0x3fc00000 == 0x08000000: // stxr, which gives a status
		return 1 << w.reg(16)
	case w&0x3f000000 == 0x08000000 && isLoad: // ldxr, ldar
		return first
	case w&0xfec00000 == 0xf8800000: // prfm
	case w&0x3e000000 == 0x38000000 && w.field(22, 2) != 0: // ldr, of any size
		return first
	}
	return 0
}

// movedBase takes a load or a store, and returns its base register if it also changes that.
func (w a64) movedBase() uint32 {
	switch {
	case w&0x3b200400 == 0x38000400, // one register
		w&0x3a800000 == 0x28800000, // a pair
		w&0xbe800000 == 0x0c800000: // vector structures
		return 1 << w.reg(5)
	}
	return 0
}
