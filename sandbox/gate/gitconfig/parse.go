// Package gitconfig reads git's config files as git does, and knows which entries run nothing.
// Where git might read a file in another way, Parse fails.
package gitconfig

import (
	"errors"
	"strings"
)

// Entry is one setting. Section and Key are in lower case.
type Entry struct {
	Section, Subsection, Key, Value string
}

// Name is the entry's key as `git config` spells it.
func (e Entry) Name() string {
	if e.Subsection == "" {
		return e.Section + "." + e.Key
	}
	return e.Section + "." + e.Subsection + "." + e.Key
}

// ErrSyntax is the only error of Parse.
var ErrSyntax = errors.New("not a git config file")

type parser struct {
	rest string
}

// Parse returns the entries of a file in order. With an error, it returns those before the fault.
func Parse(content []byte) (entries []Entry, err error) {
	text := strings.ReplaceAll(strings.TrimPrefix(string(content), "\ufeff"), "\r\n", "\n")
	if strings.ContainsAny(text, "\x00\v\f\r") {
		return nil, ErrSyntax
	}
	p := &parser{text}
	var current Entry
	for p.take(" \t\n"); p.rest != ""; p.take(" \t\n") {
		ok := true
		switch p.rest[0] {
		case '#', ';':
			p.skipComment()
		case '[':
			current, ok = p.header()
		default:
			current.Key, current.Value, ok = p.setting()
			ok = ok && current.Section != ""
			if ok {
				entries = append(entries, current)
			}
		}
		if !ok {
			return entries, ErrSyntax
		}
	}
	return entries, nil
}

const (
	letters     = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	nameLetters = letters + "0123456789-"
)

// take consumes and returns the longest start that has only the given bytes.
func (p *parser) take(allowed string) string {
	rest := strings.TrimLeft(p.rest, allowed)
	taken := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	return taken
}

// next consumes one byte. The end of the text reads as line breaks.
func (p *parser) next() byte {
	if p.rest == "" {
		return '\n'
	}
	b := p.rest[0]
	p.rest = p.rest[1:]
	return b
}

func (p *parser) skipComment() { _, p.rest, _ = strings.Cut(p.rest, "\n") }

// header reads [section], [section "subsection"] or the older [section.subsection].
func (p *parser) header() (entry Entry, ok bool) {
	p.next()
	name := strings.ToLower(p.take(nameLetters + "."))
	var dotted bool
	entry.Section, entry.Subsection, dotted = strings.Cut(name, ".")
	if p.take(" \t") == "" {
		return entry, p.next() == ']' && entry.Section != "" && dotted == (entry.Subsection != "")
	}
	if dotted || p.next() != '"' {
		return entry, false
	}
	var subsection strings.Builder
	for b := p.next(); b != '"'; b = p.next() {
		if b == '\\' {
			b = p.next()
		}
		if b == '\n' {
			return entry, false
		}
		subsection.WriteByte(b)
	}
	entry.Subsection = subsection.String()
	return entry, p.next() == ']' && entry.Section != "" && entry.Subsection != ""
}

func (p *parser) setting() (key, value string, ok bool) {
	key = strings.ToLower(p.take(nameLetters))
	if key == "" || !strings.Contains(letters, key[:1]) {
		return "", "", false
	}
	p.take(" \t")
	switch p.next() {
	case '\n':
		return key, "true", true
	case '=':
		value, ok = p.value()
	}
	return key, value, ok
}

var escapes = map[byte]string{'\n': "", 't': "\t", 'b': "\b", 'n': "\n", '\\': `\`, '"': `"`}

func (p *parser) value() (string, bool) {
	var value strings.Builder
	quoted := false
	spaces := ""
	for {
		if !quoted {
			spaces = p.take(" \t")
		}
		b := p.next()
		if b == '\n' {
			return value.String(), !quoted
		}
		if !quoted && (b == '#' || b == ';') {
			p.skipComment()
			return value.String(), true
		}
		if !quoted && value.Len() > 0 {
			value.WriteString(spaces)
		}
		switch b {
		case '"':
			quoted = !quoted
		case '\\':
			escaped, known := escapes[p.next()]
			if !known {
				return "", false
			}
			value.WriteString(escaped)
		default:
			value.WriteByte(b)
		}
	}
}
