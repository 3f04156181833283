// Package textfile reads the files that people write and save.
//
// Every read has a limit, and never waits on a FIFO or a device that stands in a file's place. Text
// comes back as UTF-8 without a byte order mark, and an error names the file.
package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cli2mcp/cli2mcp/core/paths"
)

// Open opens a regular file. A call may have left a FIFO or a link to a device in its place, so
// anything else is refused without waiting, unless the path itself names a stream of this process.
func Open(path string) (*os.File, error) {
	if isOwnStream(path) {
		return os.Open(path)
	}
	return paths.OpenRegular(path)
}

// isOwnStream recognises stdin, and what a shell makes of <(command).
func isOwnStream(path string) bool {
	return path == "/dev/stdin" || path == os.DevNull ||
		slices.Contains([]string{"/dev/fd", "/proc/self/fd"}, filepath.Dir(path))
}

// ReadBytes returns a file of at most limit bytes, as it is. The file is one that Open accepts.
func ReadBytes(path string, limit int64) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	tooLarge := fmt.Errorf("%s is larger than the limit of %s", path, humanize.IBytes(uint64(limit)))
	if info.Size() > limit {
		return nil, tooLarge
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	length, err := data.ReadFrom(io.LimitReader(file, limit+1))
	if length > limit {
		return nil, tooLarge
	}
	return data.Bytes(), err
}

// Decode turns UTF-8, or UTF-16 with a byte order mark, into UTF-8 without one. It may return raw itself.
func Decode(raw []byte) []byte {
	if utf8.Valid(raw) {
		return bytes.TrimPrefix(raw, []byte("\ufeff"))
	}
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
		offset = mismatch.Offset
		err = fmt.Errorf("%q cannot be a JSON %s", mismatch.Field, mismatch.Value)
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		offset = int64(len(data))
		err = errors.New("the JSON ends too soon")
	}
	return fmt.Errorf("%s:%d: %w", path, 1+bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n")), err)
}
