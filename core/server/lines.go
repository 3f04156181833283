package server

import (
	"bufio"
	"bytes"
	"errors"
)

// readMessage returns the next line. Of one that is too long it keeps only the outline, in which
// the id can be found wherever it stood.
func readMessage(in *bufio.Reader) (line []byte, tooLong bool, err error) {
	var chunks [][]byte
	var summary outline
	size := 0
	for {
		chunk, err := in.ReadSlice('\n')
		unfinished := errors.Is(err, bufio.ErrBufferFull)
		if unfinished {
			chunk = bytes.Clone(chunk)
		} else {
			chunk = bytes.TrimRight(chunk, "\r\n")
		}
		chunks = append(chunks, chunk)
		size += len(chunk)
		if size > MaxRequest {
			for _, passed := range chunks {
				summary.add(passed)
			}
			chunks = nil
		}
		switch {
		case unfinished:
		case size > MaxRequest:
			return summary.text, true, err
		default:
			return trimMessage(bytes.Join(chunks, nil)), false, err
		}
	}
}

func trimMessage(message []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(message, []byte("\ufeff")))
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
			o.escaped = b == '\\'
			o.inString = b != '"'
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
