package program

import (
	"bytes"
	"slices"

	"github.com/cli2mcp/cli2mcp/parsers-wasm/tables/table"
)

// symbols is what the symbol tables, if any are left, say about functions.
type symbols struct {
	main    uint64
	starts  []uint64
	parsers map[uint64]string
}

func (m *image) symbols() symbols {
	found := symbols{parsers: map[uint64]string{}}
	headers := cut(m.file, u64(m.file[40:]), uint64(u16(m.file[60:]))*sectionHeaderSize)
	contents := func(header []byte) []byte {
		if header == nil {
			return nil
		}
		return cut(m.file, u64(header[24:]), u64(header[32:]))
	}
	read := map[uint32]bool{}
	for header := range slices.Chunk(headers, sectionHeaderSize) {
		kind := u32(header[4:])
		if kind != shtSymtab && kind != shtDynsym || read[kind] {
			continue
		}
		read[kind] = true
		names := contents(cut(headers, uint64(u32(header[40:]))*sectionHeaderSize, sectionHeaderSize))
		for rest := contents(header); len(rest) >= symbolSize; rest = rest[symbolSize:] {
			if rest[4]&15 != sttFunc || !isDefined(rest) {
				continue
			}
			address := u64(rest[8:])
			name := symbolName(rest, names)
			found.starts = append(found.starts, address)
			if string(name) == "main" {
				found.main = address
			} else if format := parserFormat(name); format != "" {
				found.parsers[address] = format
			}
		}
	}
	return found
}

func isDefined(symbol []byte) bool { return u16(symbol[6:]) != 0 }

// symbolName returns nil for a name too long to be of interest.
func symbolName(symbol, names []byte) []byte {
	const longest = 24
	name := names[min(uint64(u32(symbol)), uint64(len(names))):]
	return name[:max(bytes.IndexByte(name[:min(len(name), longest)], 0), 0)]
}

func parserFormat(name []byte) string { return table.ParserFormat(string(name)) }

// unwindStarts lists the functions in .eh_frame_hdr, which stripping leaves alone.
func (m *image) unwindStarts() (starts []uint64) {
	const usualEncoding = "\x01\x1b\x03\x3b" // version 1, then 32-bit offsets throughout
	data := m.unwind.data
	if len(data) < 12 || string(data[:4]) != usualEncoding {
		return nil
	}
	for row := range slices.Chunk(cut(data, 12, 8*uint64(u32(data[8:]))), 8) {
		starts = append(starts, m.unwind.address+signed(row[:4]))
	}
	return starts
}
