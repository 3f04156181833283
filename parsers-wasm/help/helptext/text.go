package helptext

import (
	"slices"
	"strings"
	"unicode/utf8"
)

func isLower(c byte) bool  { return c-'a' < 26 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isSpace(c byte) bool  { return c == ' ' || c == '\t' }
func isOpener(c byte) bool { return c == '[' || c == '<' || c == '{' || c == '(' }
func isCloser(c byte) bool { return c == ']' || c == '>' || c == '}' || c == ')' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' || c == '`' }

func isNameByte(c byte) bool { return isAlnum(c) || c == '-' || c == '_' }

// at is s[i], or zero outside s.
func at(s string, i int) byte {
	if uint(i) < uint(len(s)) {
		return s[i]
	}
	return 0
}

func lastByte(s string) byte { return at(s, len(s)-1) }

// span returns the end of the run of bytes that starts at from and satisfies in.
func span(s string, from int, in func(byte) bool) int {
	for from < len(s) && in(s[from]) {
		from++
	}
	return from
}

func consistsOf(s string, in func(byte) bool) bool { return s != "" && span(s, 0, in) == len(s) }

func skipSpace(s string, from int) int {
	for from < len(s) && isSpace(s[from]) {
		from++
	}
	return from
}

// isCaps reports whether s has capitals and no small letters.
func isCaps(s string) bool {
	caps := false
	for i := range len(s) {
		if isLower(s[i]) {
			return false
		}
		caps = caps || isUpper(s[i])
	}
	return caps
}

// startsWith is strings.HasPrefix without regard to the case of s. The prefix is in lower case.
func startsWith(s, prefix string) bool {
	if len(s) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if c := s[i]; c != prefix[i] && (!isUpper(c) || c|0x20 != prefix[i]) {
			return false
		}
	}
	return true
}

// cutAny removes the first of the lower-case prefixes that s starts with.
func cutAny(s string, prefixes ...string) (rest string, found bool) {
	for _, prefix := range prefixes {
		if startsWith(s, prefix) {
			return s[len(prefix):], true
		}
	}
	return s, false
}

func startsWithAny(s string, prefixes ...string) bool {
	_, found := cutAny(s, prefixes...)
	return found
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

func firstWord(s string) string {
	return s[:span(s, 0, func(c byte) bool { return !isSpace(c) })]
}

// closing returns the index of the bracket that closes the one at open, or -1.
// It looks no further than reach bytes, which keeps unclosed brackets from costing quadratic time.
func closing(s string, open, reach int) int {
	depth := 0
	for i := open; i < min(len(s), open+reach); i++ {
		switch c := s[i]; {
		case c == '<' || c == '>':
			// Angles are also arrows and comparisons, so they pair only with each other.
			if s[open] != '<' {
				continue
			}
			fallthrough
		case s[open] != '<' && (isOpener(c) || isCloser(c)):
			if isOpener(c) {
				depth++
				continue
			}
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

// isWrapped reports whether all of s lies in one pair of brackets that starts with open.
func isWrapped(s string, open byte) bool {
	return at(s, 0) == open && closing(s, 0, len(s)) == len(s)-1
}

// cutGap splits s at its first column gap: a tab, or two spaces.
func cutGap(s string) (cell, rest string) {
	for i := range len(s) {
		if s[i] == '\t' || s[i] == ' ' && isSpace(at(s, i+1)) {
			return s[:i], s[skipSpace(s, i):]
		}
	}
	return s, ""
}

// squeeze reduces every run of blanks to one space.
func squeeze(s string) string {
	s = strings.TrimSpace(s)
	if !containsAny(s, "  ", "\t") {
		return s
	}
	return strings.Join(strings.Fields(s), " ")
}

const maxDescription = 300

// clip cuts a long description at a sentence, or failing that at a word.
func clip(s string) string {
	if len(s) <= maxDescription {
		return s
	}
	end := maxDescription
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	if i := strings.LastIndex(s[:end], ". "); i > 0 {
		return s[:i+1]
	}
	if i := strings.LastIndexByte(s[:end], ' '); i > 0 {
		end = i
	}
	return s[:end]
}

func unquote(s string) string {
	if len(s) >= 2 && isQuote(s[0]) && isQuote(lastByte(s)) {
		return s[1 : len(s)-1]
	}
	return s
}
