package proc

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxEncoded bounds one stream as a JSON string. A reply holds two streams twice, and clients
// drop the connection at 10 MiB.
const MaxEncoded = 2 << 20

// Capture keeps the head and the tail of a stream, in little more memory than its limit.
type Capture struct {
	limit int
	// head holds the first half of the limit. tail ends with the latest half, and continues head until it is cut.
	head, tail []byte
	total      int64
	// Overflow, if set, gets the whole stream once it proves too long to keep.
	Overflow io.Writer
	spilled  bool
}

// NewCapture keeps up to limit bytes.
func NewCapture(limit int) *Capture { return &Capture{limit: min(limit, MaxEncoded)} }

func (c *Capture) Write(data []byte) (int, error) {
	size := len(data)
	c.total += int64(size)
	if c.total > int64(c.limit) && c.Overflow != nil {
		c.Spill()
		_, _ = c.Overflow.Write(data)
	}
	keep := c.limit / 2
	room := min(c.limit-keep-len(c.head), size)
	c.head = append(c.head, data[:room]...)
	data = data[max(room, size-keep):]
	if excess := len(c.tail) + len(data) - keep; excess > keep/4 {
		c.tail = append(c.tail[:0], c.tail[excess:]...)
	}
	c.tail = append(c.tail, data...)
	return size, nil
}

// Spill sends the stream to Overflow, if that has not happened yet.
func (c *Capture) Spill() {
	if !c.spilled && len(c.head) > 0 {
		_, _ = c.Overflow.Write(c.head)
		_, _ = c.Overflow.Write(c.tail)
	}
	c.spilled = true
}

// Clone returns a copy of what was kept so far, for reading.
func (c *Capture) Clone() *Capture {
	return &Capture{limit: c.limit, head: slices.Clone(c.head), tail: slices.Clone(c.tail), total: c.total}
}

// Size is the memory that it holds.
func (c *Capture) Size() int { return cap(c.head) + cap(c.tail) }

// Total is the number of bytes written.
func (c *Capture) Total() int64 { return c.total }

// Output is a captured stream as text.
type Output struct {
	Text string
	// Missing is the number of bytes left out of the middle.
	Missing int64
	// Escaped is set where bytes that are not UTF-8 stand as \xNN, and so backslashes as \\.
	Escaped bool
}

// Output renders what was kept, cutting only between characters.
func (c *Capture) Output() Output { return c.Within(c.limit) }

// Within is Output, of no more than limit bytes.
func (c *Capture) Within(limit int) Output {
	for keep := min(limit, c.limit); ; keep /= 2 {
		const longestEscape = 6
		if output := c.render(keep); len(output.Text)*longestEscape <= MaxEncoded || encodedSize(output.Text) <= MaxEncoded {
			return output
		}
	}
}

func (c *Capture) render(keep int) Output {
	if c.total <= int64(keep) {
		whole := c.head
		if len(c.tail) > 0 {
			whole = slices.Concat(c.head, c.tail)
		}
		escaped := !utf8.Valid(whole)
		return Output{Text: text(whole, escaped), Escaped: escaped}
	}
	const markerRoom = 48
	if keep > 4*markerRoom {
		keep -= markerRoom
	}
	end := c.tail
	if len(end) < keep/2 { // then the tail was never cut, and continues the head
		end = slices.Concat(c.head, c.tail)
	}
	head := WholeCharacters(c.head[:keep-keep/2])
	tail := FromCharacter(end[len(end)-keep/2:])
	missing := c.total - int64(len(head)+len(tail))
	escaped := !utf8.Valid(head) || !utf8.Valid(tail)
	shown := fmt.Sprintf("%s\n[... %d bytes omitted ...]\n%s", text(head, escaped), missing, text(tail, escaped))
	return Output{Text: shown, Missing: missing, Escaped: escaped}
}

// WholeCharacters drops a character that the end of data cuts short.
func WholeCharacters(data []byte) []byte {
	for i := len(data) - 1; i >= 0 && i > len(data)-utf8.UTFMax; i-- {
		if utf8.RuneStart(data[i]) && !utf8.FullRune(data[i:]) {
			return data[:i]
		}
	}
	return data
}

// FromCharacter drops the rest of a character that began before data.
func FromCharacter(data []byte) []byte {
	for i := 1; i < utf8.UTFMax && len(data) > 0 && !utf8.RuneStart(data[0]); i++ {
		data = data[1:]
	}
	return data
}

// Escape returns data as it is if it is UTF-8, and otherwise as Output.Escaped describes.
func Escape(data []byte) string { return text(data, !utf8.Valid(data)) }

func text(data []byte, escape bool) string {
	if !escape {
		return string(data)
	}
	const hex = "0123456789abcdef"
	var out strings.Builder
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		switch {
		case r == utf8.RuneError && size == 1:
			out.Write([]byte{'\\', 'x', hex[data[0]>>4], hex[data[0]&15]})
		case r == '\\':
			out.WriteString(`\\`)
		default:
			out.Write(data[:size])
		}
		data = data[size:]
	}
	return out.String()
}

// encodedSize is the length of text as encoding/json writes it.
func encodedSize(text string) int {
	size := len(text)
	for _, r := range text {
		switch {
		case r == '"' || r == '\\' || r == '\n' || r == '\t' || r == '\r':
			size++
		case r < ' ' || r == '<' || r == '>' || r == '&' || r == '\u2028' || r == '\u2029':
			size += 5
		}
	}
	return size
}
