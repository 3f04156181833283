package sdk

import (
	"bytes"
	"encoding/base64"
	"errors"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

var errMalformed = errors.New("the request is not valid JSON")

// reader takes a request apart. The host is trusted to send valid JSON; anything else gives an
// error or nonsense, but never a panic.
type reader struct {
	rest []byte
	err  error
}

func decodeRequest(input []byte) (request Request, err error) {
	r := &reader{rest: input}
	r.each('{', '}', func() {
		key := string(r.text())
		r.expect(':')
		switch key {
		case "abi":
			request.ABI, _ = strconv.Atoi(string(r.literal()))
		case "kind":
			request.Kind = Kind(r.text())
		case "name":
			request.Name = string(r.text())
		case "path":
			r.each('[', ']', func() { request.Path = append(request.Path, string(r.text())) })
		case "input":
			request.Input = string(r.text())
		case "data":
			request.Data, err = base64.StdEncoding.AppendDecode(nil, r.text())
		default:
			r.skip()
		}
	})
	return request, errors.Join(r.err, err)
}

// peek returns the next byte that is not white space, or 0 at the end.
func (r *reader) peek() byte {
	for ; len(r.rest) > 0; r.rest = r.rest[1:] {
		if r.rest[0] > ' ' {
			return r.rest[0]
		}
	}
	return 0
}

func (r *reader) fail() {
	r.rest = nil
	r.err = errMalformed
}

func (r *reader) expect(b byte) {
	if r.peek() == b {
		r.rest = r.rest[1:]
	} else {
		r.fail()
	}
}

func (r *reader) each(open, end byte, member func()) {
	r.expect(open)
	for first := true; r.err == nil && r.peek() != end; first = false {
		if !first {
			r.expect(',')
		}
		member()
	}
	r.expect(end)
}

func (r *reader) skip() {
	switch r.peek() {
	case '"':
		r.text()
	case '[':
		r.each('[', ']', r.skip)
	case '{':
		r.each('{', '}', func() {
			r.text()
			r.expect(':')
			r.skip()
		})
	default:
		r.literal()
	}
}

func (r *reader) literal() (word []byte) {
	r.peek()
	end := bytes.IndexAny(r.rest, ",]} \t\r\n")
	if end <= 0 {
		r.fail()
		return nil
	}
	word = r.rest[:end]
	r.rest = r.rest[end:]
	return word
}

// text decodes a string in place: no escape is shorter than what it stands for.
func (r *reader) text() []byte {
	r.expect('"')
	text := r.rest[:0]
	quote := -1
	for r.err == nil {
		if quote < 0 {
			quote = bytes.IndexByte(r.rest, '"')
			if quote < 0 {
				break
			}
		}
		escape := bytes.IndexByte(r.rest[:quote], '\\')
		if escape < 0 {
			text = append(text, r.rest[:quote]...)
			r.rest = r.rest[quote+1:]
			return text
		}
		if r.rest[escape+1] == 'n' { // by far the commonest
			r.rest[escape] = '\n'
			text = append(text, r.rest[:escape+1]...)
			r.rest = r.rest[escape+2:]
			quote -= escape + 2
			continue
		}
		before := len(r.rest)
		text = append(text, r.rest[:escape]...)
		r.rest = r.rest[escape:]
		text = utf8.AppendRune(text, r.escape())
		quote -= before - len(r.rest)
	}
	r.fail()
	return nil
}

func (r *reader) escape() rune {
	const letters, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	for i := range len(letters) {
		if letters[i] == r.rest[1] {
			r.rest = r.rest[2:]
			return rune(meanings[i])
		}
	}
	unit := r.codeUnit()
	if utf16.IsSurrogate(unit) && bytes.HasPrefix(r.rest, []byte(`\u`)) {
		return utf16.DecodeRune(unit, r.codeUnit())
	}
	return unit
}

func (r *reader) codeUnit() rune {
	const size = len(`\u0000`)
	if len(r.rest) >= size {
		if unit, err := strconv.ParseUint(string(r.rest[2:size]), 16, 16); err == nil {
			r.rest = r.rest[size:]
			return rune(unit)
		}
	}
	r.fail()
	return 0
}
