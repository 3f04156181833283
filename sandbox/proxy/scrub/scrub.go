// Package scrub takes secrets out of HTTP replies, in the forms in which hosts repeat them.
// What it cannot read, it refuses.
package scrub

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strings"
)

// Secret is a value, which is not empty, and what takes its place.
type Secret struct {
	Value, StandIn string
}

// form is one spelling of a secret.
type form struct {
	text, standIn []byte
}

// Scrubber replaces the forms of some secrets.
type Scrubber struct {
	// forms are sorted with the longest first.
	forms []form
	// grams has a bit set for each of the first stride runs of gramSize bytes in any form.
	grams [1 << gramBits / 64]uint64
	// stride is how many such runs the shortest form has.
	stride int
}

const (
	gramSize = 4
	gramBits = 18
	// minEncoded is the length under which an encoded form would match by chance.
	minEncoded = 8
)

// New returns a Scrubber for at least one secret.
func New(secrets []Secret) *Scrubber {
	s := &Scrubber{}
	for _, secret := range secrets {
		for _, text := range spellings(secret.Value) {
			s.forms = append(s.forms, form{[]byte(text), []byte(secret.StandIn)})
		}
	}
	slices.SortStableFunc(s.forms, func(a, b form) int { return len(b.text) - len(a.text) })
	s.stride = len(s.forms[len(s.forms)-1].text) - gramSize + 1
	for _, form := range s.forms {
		for i := range s.stride {
			bit := gramAt(form.text, i)
			s.grams[bit/64] |= 1 << (bit % 64)
		}
	}
	return s
}

func spellings(value string) []string {
	quoted, _ := json.Marshal(value)
	inJSON := string(quoted[1 : len(quoted)-1])
	plainJSON := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value)
	inHex := hex.EncodeToString([]byte(value))
	found := []string{
		inJSON, plainJSON, strings.ReplaceAll(plainJSON, "/", `\/`), html.EscapeString(value),
		url.QueryEscape(value), url.PathEscape(value), strings.ReplaceAll(url.QueryEscape(value), "%2F", "/"),
		inHex, strings.ToUpper(inHex), strings.ToLower(value), strings.ToUpper(value),
		strings.Join(strings.Split(value, ""), "\x00"), // UTF-16, in either byte order
	}
	// Inside base64, a value has three spellings, by where it starts. Their ends also depend on its neighbours.
	for offset := range 3 {
		shifted := append(make([]byte, offset), value...)
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			found = append(found, encoding.EncodeToString(shifted)[(offset*8+5)/6:len(shifted)*8/6])
		}
	}
	found = slices.DeleteFunc(found, func(text string) bool { return len(text) < minEncoded })
	return slices.Compact(slices.Sorted(slices.Values(append(found, value))))
}

func gramAt(data []byte, i int) uint32 {
	const spread = 0x9e3779b1
	return binary.LittleEndian.Uint32(data[i:]) * spread >> (32 - gramBits)
}

// find returns the first whole form in data, or -1. Any form covers one of the runs that lie a stride apart,
// so most of a download is never looked at.
func (s *Scrubber) find(data []byte) (at int, found form) {
	if s.stride < 1 {
		return s.findStarting(data, 0, len(data))
	}
	for i := 0; i+gramSize <= len(data); i += s.stride {
		if bit := gramAt(data, i); s.grams[bit/64]&(1<<(bit%64)) == 0 {
			continue
		}
		if at, found := s.findStarting(data, max(i-s.stride+1, 0), i+1); at >= 0 {
			return at, found
		}
	}
	return -1, form{}
}

func (s *Scrubber) findStarting(data []byte, from, to int) (at int, found form) {
	for at := from; at < to; at++ {
		for _, form := range s.forms {
			if data[at] == form.text[0] && bytes.HasPrefix(data[at:], form.text) {
				return at, form
			}
		}
	}
	return -1, form{}
}

// undecided returns where the end of data begins that more bytes could make a form of.
func (s *Scrubber) undecided(data []byte) int {
	first := len(data)
	for _, form := range s.forms {
		for at := max(len(data)-len(form.text)+1, 0); at < first; at++ {
			if data[at] == form.text[0] && bytes.HasPrefix(form.text, data[at:]) {
				first = at
			}
		}
	}
	return first
}

// replace returns data scrubbed, and, unless it is the last, the rest that must wait for more. Both may
// share its memory. With sameLength, a stand-in is cut or padded to the length of what it replaces.
func (s *Scrubber) replace(data []byte, isLast, sameLength bool) (clean, rest []byte) {
	for {
		end := len(data)
		if !isLast {
			end = s.undecided(data)
		}
		at, form := s.find(data)
		if (at < 0 || at >= end) && clean == nil {
			return data[:end], data[end:]
		}
		if at < 0 || at >= end {
			return append(clean, data[:end]...), data[end:]
		}
		standIn := form.standIn
		if sameLength {
			standIn = bytes.Repeat([]byte("*"), len(form.text))
			copy(standIn, form.standIn)
		}
		clean = append(append(clean, data[:at]...), standIn...)
		data = data[at+len(form.text):]
	}
}

func (s *Scrubber) text(text string) string {
	clean, _ := s.replace([]byte(text), true, false)
	return string(clean)
}
