package server

import (
	"bufio"
	"bytes"
	"errors"
)

// MaxRequest is the longest message that is read.
const MaxRequest = 16 << 20

// readMessage returns the next line. Of one that is too long it keeps only the outline, in which
// the id can be found wherever it stood.
func readMessage(in *bufio.Reader) (line []byte, tooLong bool, err error) {
	var summary outline
	for {
		chunk, err := in.ReadSlice('\n')
		if tooLong {
			summary.add(chunk)
		} else if line = append(line, chunk...); len(bytes.TrimRight(line, "\r\n")) > MaxRequest {
			summary.add(line)
			line, tooLong = nil, true
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if tooLong {
			return summary.text, true, err
		}
		return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))), false, err
	}
}

// outline is a JSON object with everything below its top level left out.
type outline struct {
	text              []byte
	depth             int
	inString, escaped bool
}

func (o *outline) add(data []byte) {
	const longest = 4096
	for _, b := range data {
		before := o.depth
		switch {
		case o.escaped:
			o.escaped = false
		case o.inString:
			o.escaped, o.inString = b == '\\', b != '"'
		case b == '"':
			o.inString = true
		case b == '{' || b == '[':
			o.depth++
		case b == '}' || b == ']':
			o.depth--
		}
		if min(before, o.depth) <= 1 && len(o.text) < longest {
			o.text = append(o.text, b)
		}
	}
}
