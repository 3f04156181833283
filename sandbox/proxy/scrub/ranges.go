package scrub

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"sync"
)

// A range could slice a secret into parts that would not be known. So the host is asked for a margin
// more on each side, and that is cut off again once the whole has been scrubbed.

// span is one range of bytes. With first < 0 it is the final `last` bytes, and with last < 0 it is open.
type span struct {
	first, last int64
}

var oneRange = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^bytes=(\d{0,18})-(\d{0,18})$`) })

// spanOf returns nil for no range, or several, which a host may answer with the whole.
func spanOf(header string) *span {
	match := oneRange().FindStringSubmatch(header)
	if match == nil || match[1]+match[2] == "" {
		return nil
	}
	number := func(text string) int64 {
		value, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return -1
		}
		return value
	}
	return &span{number(match[1]), number(match[2])}
}

// widened returns the Range header for the span with its margins.
func (s span) widened(margin int64) string {
	switch {
	case s.first < 0:
		return fmt.Sprintf("bytes=-%d", s.last+margin)
	case s.last < 0:
		return fmt.Sprintf("bytes=%d-", max(s.first-margin, 0))
	}
	return fmt.Sprintf("bytes=%d-%d", max(s.first-margin, 0), s.last+margin)
}

// within returns the span as a part of some size.
func (s span) within(size int64) span {
	switch {
	case s.first < 0:
		return span{max(size-s.last, 0), size - 1}
	case s.last < 0:
		return span{s.first, size - 1}
	}
	return span{s.first, min(s.last, size-1)}
}

// narrow makes a scrubbed partial reply the one that was asked for. It refuses one that lacks the margins.
func (s span) narrow(response *http.Response, margin int64) error {
	var got span
	var size int64
	_, err := fmt.Sscanf(response.Header.Get("Content-Range"), "bytes %d-%d/%d", &got.first, &got.last, &size)
	asked := s.within(size)
	if err != nil || got.first > max(asked.first-margin, 0) || got.last < min(asked.last+margin, size-1) {
		return UnreadableError("a part that was not asked for")
	}
	length := asked.last - asked.first + 1
	if length <= 0 {
		length = 0
		response.StatusCode = http.StatusRequestedRangeNotSatisfiable
		response.Header.Set("Content-Range", fmt.Sprintf("bytes */%d", size))
	} else {
		response.Header.Set("Content-Range", fmt.Sprintf("bytes %d-%d/%d", asked.first, asked.last, size))
	}
	setLength(response, length)
	if length > 0 && response.Body != http.NoBody {
		_, err = io.CopyN(io.Discard, response.Body, asked.first-got.first)
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.LimitReader(response.Body, length), response.Body}
	return err
}
