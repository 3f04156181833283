package manpage

import "strings"

// printer turns lines of roff into text.
type printer struct {
	*roff
	style
	out []byte
	// glued is set where the next word follows without a space.
	glued bool
	// unspaced is set between mdoc's ".Sm off" and ".Sm on".
	unspaced bool
	// italicFrom is where the open run of italics starts in out, or -1.
	italicFrom int
	wasItalic  bool
	// stringsUsed counts the strings expanded, which may name themselves.
	stringsUsed int
}

const maxStringsUsed = 200

func (r *roff) render(lines []string, s style) string {
	p := printer{roff: r, style: s, italicFrom: -1, out: make([]byte, 0, 128)}
	for _, line := range lines {
		if len(p.out) >= s.limit {
			break
		}
		if !isControl(line) {
			p.space()
			p.print(line)
			continue
		}
		name, arguments := cutRequest(line)
		switch {
		case name == "br":
			p.newLine()
		case isFontMacro(name):
			p.printFonts(name, splitArguments(arguments))
		default:
			p.printMdoc(name, splitArguments(arguments))
		}
	}
	p.setItalic(false)
	return string(p.out)
}

func (p *printer) newLine() {
	p.setItalic(false)
	p.out = append(p.out, '\n')
}

// space parts the next word from the last.
func (p *printer) space() {
	if !p.glued && len(p.out) > 0 && p.out[len(p.out)-1] != '\n' {
		p.out = append(p.out, ' ')
	}
	p.glued = false
}

func isFontMacro(name string) bool {
	switch name {
	case "B", "I", "R", "SM", "SB", "BI", "BR", "IB", "IR", "RB", "RI", "OP", "MR":
		return true
	}
	return false
}

func (p *printer) printFonts(name string, arguments []string) {
	p.space()
	switch name {
	case "B", "R", "SM", "SB", "I":
		p.setItalic(name == "I")
		p.print(strings.Join(arguments, " "))
	case "OP":
		p.print("[" + strings.Join(arguments, ` \fI`) + `\fR]`)
	default:
		for i, argument := range arguments {
			p.setItalic(name[i%2] == 'I')
			p.print(argument)
		}
	}
	p.setItalic(false)
}

// setItalic opens or closes a run of italics. One that is a single word is a placeholder.
func (p *printer) setItalic(on bool) {
	if !p.markValues {
		return
	}
	from := p.italicFrom
	p.wasItalic = from >= 0
	p.italicFrom = -1
	if from >= 0 && (from == 0 || p.out[from-1] != '<') {
		run := string(p.out[from:])
		if word := strings.TrimSpace(run); isName(word) {
			p.out = append(p.out[:from], strings.Replace(run, word, "<"+word+">", 1)...)
		}
	}
	if on {
		p.italicFrom = len(p.out)
	}
}

// print writes text with its escapes resolved.
func (p *printer) print(text string) {
	for len(p.out) < 4*p.limit {
		i := strings.IndexByte(text, '\\')
		if i < 0 {
			p.out = append(p.out, text...)
			return
		}
		p.out = append(p.out, text[:i]...)
		if i+1 == len(text) {
			return
		}
		text = p.printEscape(text[i+1], text[i+2:])
	}
}

// printEscape takes the character after a backslash and the text after that, and returns what is left of the text.
func (p *printer) printEscape(escape byte, text string) string {
	var name string
	switch escape {
	case '&', '|', '^', '%', ':', '/', ',', ')', '{', '}', 'd', 'u', 'z', 'p':
	case '"', '#':
		return ""
	case 'c':
		p.glued = true
	case 'e', 'E':
		p.out = append(p.out, '\\')
	case '~', '0', 't':
		p.out = append(p.out, ' ')
	case 'f':
		name, text = cutName(text)
		back := name == "P" || name == ""
		p.setItalic(strings.HasSuffix(name, "I") || name == "2" || back && p.wasItalic && p.italicFrom < 0)
	case '(', '[':
		name, text = cutNameIn(escape, text)
		p.out = append(p.out, glyph(name)...)
	case '*':
		name, text = cutName(text)
		p.printString(name)
	case 'n', 'm', 'M', 'F', 'k', 'g', 'V', 'Y', '$':
		_, text = cutName(strings.TrimLeft(text, "+-"))
	case 's':
		text = skipSize(text)
	case 'h', 'v', 'w', 'l', 'L', 'o', 'D', 'X', 'Z', 'N', 'H', 'S', 'x', 'b', 'R', 'C':
		if text != "" {
			_, text, _ = strings.Cut(text[1:], text[:1])
		}
	default:
		p.out = append(p.out, escape)
	}
	return text
}

func (p *printer) printString(name string) {
	value, defined := p.strings[name]
	if !defined {
		p.out = append(p.out, glyph(name)...)
	} else if p.stringsUsed < maxStringsUsed {
		p.stringsUsed++
		p.print(value)
	}
}

// cutName cuts off the name in an escape: x, (xx or [xxx].
func cutName(text string) (name, rest string) {
	if text == "" {
		return "", ""
	}
	if text[0] == '(' || text[0] == '[' {
		return cutNameIn(text[0], text[1:])
	}
	return text[:1], text[1:]
}

func cutNameIn(opener byte, text string) (name, rest string) {
	if opener == '(' {
		end := min(2, len(text))
		return text[:end], text[end:]
	}
	name, rest, _ = strings.Cut(text, "]")
	return name, rest
}

// skipSize skips the argument of \s.
func skipSize(text string) string {
	if at(text, 0) == '1' && '0' <= at(text, 1) && at(text, 1) <= '9' {
		return text[2:]
	}
	_, text = cutName(strings.TrimLeft(text, "+-"))
	return text
}

// glyph returns the plain form of a named character, or of a string that the macro packages define.
func glyph(name string) string {
	switch name {
	case "aq", "Aq", "cq", "oq", "aa":
		return "'"
	case "dq", "lq", "rq", "Lq", "Rq", "q", "Fo", "Fc":
		return `"`
	case "hy", "mi", "en", "-":
		return "-"
	case "em":
		return "—"
	case "la", "Lt":
		return "<"
	case "ra", "Gt":
		return ">"
	case "ba", "Ba", "or", "bv", "br":
		return "|"
	case "bu":
		return "•"
	}
	return symbols[name]
}

var symbols = map[string]string{
	"ga": "`", "ha": "^", "ti": "~", "rs": `\`, "sl": "/", "lB": "[", "rB": "]", "lC": "{", "rC": "}",
	"eq": "=", "pl": "+", "at": "@", "sh": "#", "Do": "$", "ul": "_", "mu": "x", "**": "*",
}
