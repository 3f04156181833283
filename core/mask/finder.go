package mask

import (
	"cmp"
	"encoding/binary"
	"slices"
)

const (
	// gramSize is the number of bytes that are looked up at once.
	gramSize = 4
	// maxStride bounds the places that are noted for each pattern.
	maxStride = 32
)

// Pattern is a text, which is not empty, and what takes its place.
type Pattern struct{ Text, Marker string }

// place is an offset in a pattern.
type place struct {
	*Pattern
	offset int
}

// Finder searches for all patterns in one pass. It reads a gram only at every stride bytes: wherever a
// pattern lies, one of its first stride grams is then read.
type Finder struct {
	stride, longest int
	// isKnown spares most grams the look-up in places.
	isKnown [1 << 16]bool
	// places lists first those that give the leftmost match, and of them the longest.
	places      map[uint32][]place
	byFirstByte [256][]*Pattern
}

// NewFinder takes over at least one pattern, and sorts them with the longest first.
func NewFinder(patterns []Pattern) *Finder {
	slices.SortStableFunc(patterns, func(a, b Pattern) int { return cmp.Compare(len(b.Text), len(a.Text)) })
	shortest := len(patterns[len(patterns)-1].Text)
	f := &Finder{stride: min(shortest-gramSize+1, maxStride), longest: len(patterns[0].Text)}
	f.places = map[uint32][]place{}
	for offset := f.stride - 1; offset >= 0; offset-- {
		for i := range patterns {
			gram := binary.LittleEndian.Uint32([]byte(patterns[i].Text[offset : offset+gramSize]))
			f.isKnown[hash(gram)] = true
			f.places[gram] = append(f.places[gram], place{&patterns[i], offset})
		}
	}
	for i := range patterns {
		first := patterns[i].Text[0]
		f.byFirstByte[first] = append(f.byFirstByte[first], &patterns[i])
	}
	return f
}

func hash(gram uint32) uint16 { return uint16(gram * 2654435761 >> 16) }

// Replace returns data with markers for its patterns. Unless data is whole, it leaves in rest an end that
// more data could make a match. Both results may share data's memory.
func (f *Finder) Replace(data []byte, isWhole bool) (masked, rest []byte) {
	undecided := len(data)
	if !isWhole {
		undecided = f.openEnd(data, 0)
	}
	done := 0
	for {
		start, found := f.find(data[done:])
		start += done
		if found == nil || start >= undecided {
			break
		}
		masked = append(masked, data[done:start]...)
		masked = append(masked, found.Marker...)
		done = start + len(found.Text)
		if done > undecided {
			undecided = f.openEnd(data, done)
		}
	}
	if done == 0 {
		return data[:undecided], data[undecided:]
	}
	return append(masked, data[done:undecided]...), data[undecided:]
}

// find returns the leftmost pattern in data, or nil.
func (f *Finder) find(data []byte) (int, *Pattern) {
	if f.stride < 1 { // some pattern is shorter than a gram
		return f.findAtEachByte(data)
	}
	for at := f.nextKnown(data, f.stride-1); at >= 0; at = f.nextKnown(data, at+f.stride) {
		for _, candidate := range f.places[binary.LittleEndian.Uint32(data[at:])] {
			start := at - candidate.offset
			end := start + len(candidate.Text)
			if end <= len(data) && string(data[start:end]) == candidate.Text {
				return start, candidate.Pattern
			}
		}
	}
	return 0, nil
}

func (f *Finder) findAtEachByte(data []byte) (int, *Pattern) {
	for at, first := range data {
		for _, candidate := range f.byFirstByte[first] {
			if string(data[at:min(at+len(candidate.Text), len(data))]) == candidate.Text {
				return at, candidate
			}
		}
	}
	return 0, nil
}

// nextKnown is the loop in which nearly all the time is spent. It returns -1 at the end of data.
func (f *Finder) nextKnown(data []byte, at int) int {
	for stride := f.stride; at+gramSize <= len(data); at += stride {
		if f.isKnown[hash(binary.LittleEndian.Uint32(data[at:at+gramSize]))] {
			return at
		}
	}
	return -1
}

// openEnd returns the first offset, not before from, at which the rest of data is an unfinished pattern.
func (f *Finder) openEnd(data []byte, from int) int {
	for at := max(from, len(data)-f.longest+1); at < len(data); at++ {
		rest := data[at:]
		for _, candidate := range f.byFirstByte[rest[0]] {
			if len(rest) < len(candidate.Text) && string(rest) == candidate.Text[:len(rest)] {
				return at
			}
		}
	}
	return len(data)
}
