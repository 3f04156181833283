package program

import (
	"bytes"
	"cmp"
	"slices"
)

// Numbers from the ELF specification and its processor supplements.
const (
	headerSize, programHeaderSize, sectionHeaderSize = 64, 56, 64
	symbolSize, relocationSize, dynamicSize          = 24, 24, 16

	etExec, etDyn                   = 2, 3
	emAMD64, emARM64                = 62, 183
	ptLoad, ptDynamic, ptEHFrameHdr = 1, 2, 0x6474e550
	pfExecute                       = 1
	shtSymtab, shtDynsym, sttFunc   = 2, 11, 2

	dtPltRelSize, dtStrtab, dtSymtab, dtRela, dtRelaSize, dtJmpRel = 2, 5, 6, 7, 8, 23
	rAMD64Relative, rARM64Relative                                 = 8, 1027
)

// maxText bounds one string, so that rows which share an endless one cannot take quadratic time.
const maxText = 16 << 10

// image is a program as the loader sees it. Only program headers are relied on: section headers
// come last in a file, and may be gone.
type image struct {
	file     []byte
	machine  *machine
	entry    uint64
	segments []segment
	dynamic  []byte
	unwind   segment
	// pointers are the words that the loader fills in, by address. lld leaves them zero in the file.
	pointers []pointer
	// imports maps the GOT slots of parsers to their formats.
	imports map[uint64]string
}

type segment struct {
	address uint64
	data    []byte
	code    bool
}

type pointer struct{ address, target uint64 }

// elsewhere stands for an address in another library: not null, and not readable.
const elsewhere = ^uint64(0)

// cut returns data[offset:offset+size], or nil where that is out of range.
func cut(data []byte, offset, size uint64) []byte {
	if offset > uint64(len(data)) || size > uint64(len(data))-offset {
		return nil
	}
	return data[offset : offset+size]
}

// load returns nil for anything but a whole 64-bit little-endian executable of a known machine.
func load(file []byte) *image {
	const maxSegments = 64
	if len(file) < headerSize || string(file[:6]) != "\x7fELF\x02\x01" {
		return nil
	}
	m := &image{file: file, entry: u64(file[24:]), imports: map[uint64]string{}}
	switch u16(file[18:]) {
	case emAMD64:
		m.machine = &amd64
	case emARM64:
		m.machine = &arm64
	default:
		return nil
	}
	kind := u16(file[16:])
	count := uint64(u16(file[56:]))
	if kind != etExec && kind != etDyn || u16(file[54:]) != programHeaderSize || count > maxSegments {
		return nil
	}
	for header := range slices.Chunk(cut(file, u64(file[32:]), count*programHeaderSize), programHeaderSize) {
		size := u64(header[32:])
		s := segment{u64(header[16:]), cut(file, u64(header[8:]), size), header[4]&pfExecute != 0}
		switch u32(header) {
		case ptLoad:
			if uint64(len(s.data)) != size || s.address+size < size {
				return nil
			}
			m.segments = append(m.segments, s)
		case ptDynamic:
			m.dynamic = s.data
		case ptEHFrameHdr:
			m.unwind = s
		}
	}
	if m.at(m.entry) == nil {
		return nil
	}
	m.relocate()
	return m
}

// relocate fills in m.pointers and m.imports. It needs no case for RELR, whose words already hold their targets.
func (m *image) relocate() {
	var tags [dtJmpRel + 1]uint64
	for rest := m.dynamic; len(rest) >= dynamicSize && u64(rest) != 0; rest = rest[dynamicSize:] {
		if tag := u64(rest); tag < uint64(len(tags)) {
			tags[tag] = u64(rest[8:])
		}
	}
	symbols := m.at(tags[dtSymtab])
	names := m.at(tags[dtStrtab])
	data := cut(m.at(tags[dtRela]), 0, tags[dtRelaSize])
	plt := cut(m.at(tags[dtJmpRel]), 0, tags[dtPltRelSize])
	m.pointers = make([]pointer, 0, (len(data)+len(plt))/relocationSize)
	for _, rest := range [][]byte{data, plt} {
		for ; len(rest) >= relocationSize; rest = rest[relocationSize:] {
			address := u64(rest)
			kind := u32(rest[8:])
			addend := u64(rest[16:])
			symbol := cut(symbols, uint64(u32(rest[12:]))*symbolSize, symbolSize)
			target := elsewhere
			switch {
			case kind == rAMD64Relative || kind == rARM64Relative:
				target = addend
			case symbol == nil:
			case isDefined(symbol):
				target = u64(symbol[8:]) + addend
			default:
				if format := parserFormat(symbolName(symbol, names)); format != "" {
					m.imports[address] = format
				}
			}
			m.pointers = append(m.pointers, pointer{address, target})
		}
	}
	slices.SortFunc(m.pointers, func(a, b pointer) int { return cmp.Compare(a.address, b.address) })
}

// at returns the bytes from address to the end of its segment. Zero-filled memory gives nil:
// what it holds is decided at run time.
func (m *image) at(address uint64) []byte {
	for _, s := range m.segments {
		if offset := address - s.address; address != 0 && offset < uint64(len(s.data)) {
			return s.data[offset:]
		}
	}
	return nil
}

// pointer returns the word at address as it is once the program has been loaded.
func (m *image) pointer(address uint64) (target uint64, ok bool) {
	i, found := slices.BinarySearchFunc(m.pointers, address, func(p pointer, a uint64) int {
		return cmp.Compare(p.address, a)
	})
	if found {
		return m.pointers[i].target, true
	}
	if word := m.at(address); len(word) >= 8 {
		return u64(word), true
	}
	return 0, false
}

func (m *image) text(address uint64) (text string, ok bool) {
	data := m.at(address)
	end := bytes.IndexByte(data[:min(len(data), maxText)], 0)
	return string(data[:max(end, 0)]), end >= 0
}
