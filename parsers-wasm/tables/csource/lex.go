package csource

import (
	"strconv"
	"strings"
)

type kind uint8

const (
	punctuation kind = iota
	identifier
	number
	// The text of a literal keeps its quotes and escapes, so it never equals an operator or a name.
	stringLiteral
	charLiteral
	rawLiteral
	// ignored is white space, a comment, a directive or the prefix u8. It makes no token.
	ignored
)

type token struct {
	text string
	// local is the declaration that an identifier refers to, unless that is at file scope.
	local *symbol
	// inner counts the tokens after an opening bracket, up to and including its partner.
	inner int32
	kind  kind
}

// lex cuts a source into tokens. It returns nil if the brackets do not pair up.
func lex(source string) span {
	tokens := make(span, 0, len(source)/4)
	var open []int
	for len(source) > 0 {
		kind, length := next(source)
		if kind == ignored {
			source = source[length:]
			continue
		}
		t := token{text: source[:length], kind: kind}
		source = source[length:]
		switch t.text {
		case "(", "[", "{":
			open = append(open, len(tokens))
		case ")", "]", "}":
			if len(open) == 0 {
				return nil
			}
			opener := open[len(open)-1]
			if strings.Index("([{", tokens[opener].text) != strings.Index(")]}", t.text) {
				return nil
			}
			tokens[opener].inner = int32(len(tokens) - opener)
			open = open[:len(open)-1]
		}
		tokens = append(tokens, t)
	}
	if len(open) > 0 {
		return nil
	}
	return tokens
}

// next returns the kind and the length, at least 1, of what starts source.
func next(source string) (kind, int) {
	switch c := source[0]; {
	case c <= ' ':
		return ignored, 1
	case c == '#' || strings.HasPrefix(source, "//"):
		return ignored, through(source, 1, "\n")
	case strings.HasPrefix(source, "/*"):
		return ignored, through(source, 2, "*/")
	case c == '"':
		return stringLiteral, quoted(source)
	case c == '\'':
		return charLiteral, quoted(source)
	case isWordByte(c):
		return word(source)
	}
	switch source[:min(2, len(source))] {
	case "::", "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--", "+=", "-=", "|=", "&=":
		return punctuation, 2
	}
	return punctuation, 1
}

func word(source string) (kind, int) {
	numeric := source[0] >= '0' && source[0] <= '9'
	end := 1
	for end < len(source) && (isWordByte(source[end]) || numeric && (source[end] == '.' || source[end] == '\'')) {
		end++
	}
	if numeric {
		return number, end
	}
	if strings.HasPrefix(source[end:], `"`) {
		switch source[:end] {
		case "u8":
			return ignored, end
		case "R", "u8R", "LR", "uR", "UR":
			body := through(source, end, "(")
			return rawLiteral, through(source, body, ")"+source[end+1:max(body-1, end+1)]+`"`)
		}
	}
	return identifier, end
}

func isWordByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c == '$' || c >= 0x80
}

// through returns the length of source up to the end of the first marker after from.
func through(source string, from int, marker string) int {
	if i := strings.Index(source[from:], marker); i >= 0 {
		return from + i + len(marker)
	}
	return len(source)
}

// quoted returns the length of the literal that starts source. One that is not closed ends with its line.
func quoted(source string) int {
	for i := 1; i < len(source); i++ {
		switch source[i] {
		case '\\':
			i++
		case source[0], '\n':
			return i + 1
		}
	}
	return len(source)
}

// value returns the bytes that a literal stands for.
func (t token) value() string {
	if t.kind == rawLiteral {
		_, body, _ := strings.Cut(t.text, "(")
		return body[:max(strings.LastIndexByte(body, ')'), 0)]
	}
	var value []byte
	for rest := t.text[1:max(len(t.text)-1, 1)]; ; {
		plain, escape, _ := strings.Cut(rest, `\`)
		value = append(value, plain...)
		if escape == "" {
			return string(value)
		}
		var decoded string
		decoded, rest = unescape(escape)
		value = append(value, decoded...)
	}
}

// unescape decodes what follows a backslash.
func unescape(text string) (decoded, rest string) {
	const octal, hexadecimal = "01234567", "0123456789abcdefABCDEF"
	digits := func(text, alphabet string, base, most int) (n uint64, rest string) {
		head := text[:min(len(text), most)]
		end := len(head) - len(strings.TrimLeft(head, alphabet))
		n, _ = strconv.ParseUint(text[:end], base, 32)
		return n, text[end:]
	}
	switch c := text[0]; {
	case c == 'u' || c == 'U':
		most := 4
		if c == 'U' {
			most = 8
		}
		n, rest := digits(text[1:], hexadecimal, 16, most)
		return string(rune(n)), rest
	case c == 'x':
		n, rest := digits(text[1:], hexadecimal, 16, 8)
		return string([]byte{byte(n)}), rest
	case c >= '0' && c <= '7':
		n, rest := digits(text, octal, 8, 3)
		return string([]byte{byte(n)}), rest
	}
	if i := strings.IndexByte("abefnrtv", text[0]); i >= 0 {
		return "\a\b\x1b\f\n\r\t\v"[i : i+1], text[1:]
	}
	return text[:1], text[1:]
}
