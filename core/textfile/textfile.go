// Package textfile reads the files that people write and save.
package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadBytes returns a file of at most limit bytes, as it is.
func ReadBytes(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %s", path, humanize.IBytes(uint64(limit)))
	}
	return data, err
}

// Decode turns UTF-8, or UTF-16 with a byte order mark, into UTF-8 without one.
func Decode(raw []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), raw) // neither decoder fails
	return text
}

// Read returns a text file as UTF-8.
func Read(path string, limit int64) ([]byte, error) {
	raw, err := ReadBytes(path, limit)
	if err != nil {
		return nil, err
	}
	text := Decode(raw)
	if !utf8.Valid(text) {
		return nil, fmt.Errorf("%s is not UTF-8: save it in that encoding", path)
	}
	return text, nil
}

// LocateJSON adds the file and line to an error from decoding data. offset serves for an error
// that has none of its own.
func LocateJSON(path string, data []byte, offset int64, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset, err = mismatch.Offset, fmt.Errorf("%q cannot be a JSON %s", mismatch.Field, mismatch.Value)
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		offset, err = int64(len(data)), errors.New("the JSON ends too soon")
	}
	return fmt.Errorf("%s:%d: %w", path, 1+bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n")), err)
}
