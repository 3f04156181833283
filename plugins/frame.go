package plugins

import (
	"encoding/binary"
	"fmt"
	"io"
)

// A frame is one message between the server and a plugin's host: a kind, a length and the bytes.
// The host reads a load, a module, and then requests, and writes a reply or a failure for each request.
type frameKind byte

const (
	loadFrame frameKind = iota
	moduleFrame
	requestFrame
	// compiledRequestFrame asks for machine code, which takes longer to make than a few pages take to interpret.
	compiledRequestFrame
	replyFrame
	failureFrame
)

type frameHeader struct {
	Kind   frameKind
	Length uint32
}

func writeFrame(to io.Writer, kind frameKind, body []byte) error {
	err := binary.Write(to, binary.LittleEndian, frameHeader{kind, uint32(len(body))})
	if err == nil && len(body) > 0 {
		_, err = to.Write(body)
	}
	return err
}

func readHeader(from io.Reader) (header frameHeader, err error) {
	err = binary.Read(from, binary.LittleEndian, &header)
	return header, err
}

func (h frameHeader) readBody(from io.Reader, limit int) ([]byte, error) {
	if int64(h.Length) > int64(limit) {
		return nil, fmt.Errorf("a message is larger than the limit of %d MiB", limit>>20)
	}
	body := make([]byte, h.Length)
	_, err := io.ReadFull(from, body)
	return body, err
}
