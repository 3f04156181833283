package textfile

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// Size is what decides the memory that JSON takes once it is decoded. Bytes alone do not: the
// three of `{},` can become a struct of two hundred.
type Size struct {
	Bytes int
	// Objects includes nulls, which can stand for them.
	Objects int
	// Values counts the members of all objects and the items of all lists.
	Values int
}

// MeasureJSON allocates nothing, and does not check the syntax.
func MeasureJSON(data []byte) Size {
	size := Size{Bytes: len(data)}
	inString := false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case inString:
		case c == '{':
			size.Objects++
			size.Values++
		case c == 'n':
			size.Objects++
		case c == ',' || c == '[':
			size.Values++
		}
	}
	return size
}

// Plus returns the size of both.
func (s Size) Plus(other Size) Size {
	return Size{s.Bytes + other.Bytes, s.Objects + other.Objects, s.Values + other.Values}
}

// Within returns an error such as "more than the limit of 16 MiB" if s passes any part of limit.
func (s Size) Within(limit Size) error {
	switch {
	case s.Bytes > limit.Bytes:
		return fmt.Errorf("more than the limit of %s", humanize.IBytes(uint64(limit.Bytes)))
	case s.Objects > limit.Objects:
		return fmt.Errorf("more than the limit of %d JSON objects", limit.Objects)
	case s.Values > limit.Values:
		return fmt.Errorf("more than the limit of %d JSON values", limit.Values)
	}
	return nil
}

// ReadJSON is Read for a file of JSON that is about to be decoded.
func ReadJSON(path string, limit Size) ([]byte, error) {
	data, err := Read(path, int64(limit.Bytes))
	if err != nil {
		return nil, err
	}
	if err := MeasureJSON(data).Within(limit); err != nil {
		return nil, fmt.Errorf("%s holds %w", path, err)
	}
	return data, nil
}
