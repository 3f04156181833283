package main

import (
	"bytes"
	"errors"
	"slices"
)

// segment is a part of the memory's first content.
type segment struct {
	address int
	content []byte
}

// A segment's address stands between these: it is a constant, in the only memory.
var (
	beforeAddress = []byte{0, byte(i32Const)}
	afterAddress  = []byte{byte(end)}
)

func (r *reader) segments() (segments []segment) {
	expect := func(wanted []byte) {
		if !bytes.Equal(r.take(len(wanted)), wanted) {
			r.fail(errors.New("its data is not at fixed addresses"))
		}
	}
	for count := r.unsigned(); count > 0 && r.err == nil; count-- {
		expect(beforeAddress)
		address := r.signed()
		expect(afterAddress)
		segments = append(segments, segment{address, r.sized()})
	}
	return segments
}

func appendSegments(out []byte, segments []segment) []byte {
	out = appendUnsigned(out, len(segments))
	for _, s := range segments {
		out = appendSigned(append(out, beforeAddress...), s.address)
		out = appendSized(append(out, afterAddress...), s.content)
	}
	return out
}

// joinSegments fills short gaps with zeros. Go leaves out every run of eight, and so makes tens of thousands
// of segments, each of which wazero evaluates for each instance.
func joinSegments(segments []segment) (joined []segment) {
	const maxGap = 128
	for _, s := range segments {
		if len(joined) > 0 {
			last := &joined[len(joined)-1]
			if gap := s.address - last.address - len(last.content); gap >= 0 && gap <= maxGap {
				last.content = append(append(last.content, make([]byte, gap)...), s.content...)
				continue
			}
		}
		joined = append(joined, segment{s.address, slices.Clone(s.content)})
	}
	return joined
}
