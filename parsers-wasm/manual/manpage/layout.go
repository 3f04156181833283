package manpage

import "strings"

// layout cuts the lines of a man(7) or mdoc(7) page into blocks.
type layout struct {
	blocks []block
	// lines holds every line that prints something. Those from start on belong to the open block.
	lines []string
	start int
	kind  blockKind
	// depth counts the open .RS regions and lists.
	depth int
	// hanging is set in the body of an item.
	hanging bool
	// extended is set between .Xo and .Xc, where a term goes on over several lines.
	extended bool
	unfilled bool
}

// lineBreak stands among a block's lines where the page breaks a line.
const lineBreak = ".br"

func (l *layout) endBlock() {
	if l.start < len(l.lines) {
		indent := 2 * l.depth
		if l.hanging && l.kind == prose {
			indent++
		}
		l.blocks = append(l.blocks, block{kind: l.kind, indent: indent, lines: l.lines[l.start:]})
	}
	l.start = len(l.lines)
	l.kind = prose
	l.extended = false
}

// begin opens a block. A heading or a term is the given line or, if that is empty, the next.
func (l *layout) begin(kind blockKind, line string) {
	l.endBlock()
	l.kind = kind
	l.hanging = kind == tag
	if kind == heading || kind == subheading {
		l.depth = 0
		l.unfilled = false
	}
	if line != "" {
		l.add(line)
	}
}

func (l *layout) addText(line string) {
	switch {
	case line == "" && l.kind == prose:
		l.endBlock()
	case line == "", line == `\}`, strings.HasPrefix(line, `\"`):
	case line[0] == '\t' && l.kind == prose && !l.hanging && len(l.lines) == l.start+1:
		// cobra sets a flag's description below it, behind a tab.
		l.kind = tag
		l.endBlock()
		l.hanging = true
		l.add(line)
	default:
		l.add(line)
	}
}

func (l *layout) add(line string) {
	l.lines = append(l.lines, line)
	if l.kind != prose && !l.extended && !strings.HasSuffix(line, `\c`) {
		l.endBlock()
	} else if l.unfilled {
		l.lines = append(l.lines, lineBreak)
	}
}

func (l *layout) breakLine() {
	if l.start < len(l.lines) {
		l.lines = append(l.lines, lineBreak)
	}
}

// arrange applies a standard macro, and reports whether name is one.
func (l *layout) arrange(name, arguments, line string) bool {
	switch name {
	case "SH", "Sh":
		l.begin(heading, asText(arguments))
	case "SS", "Ss":
		l.begin(subheading, asText(arguments))
	case "PP", "LP", "P", "HP":
		l.begin(prose, "")
	case "sp", "Pp", "Sp":
		if l.kind == prose {
			l.endBlock()
		}
	case "TP", "TQ":
		l.begin(tag, "")
	case "IP":
		l.beginIndented(arguments)
	case "It":
		l.beginItem(arguments)
	case "RS", "Bl":
		l.begin(prose, "")
		l.depth++
	case "RE", "El":
		l.begin(prose, "")
		l.depth = max(l.depth-1, 0)
	case "br", "YS":
		l.breakLine()
	case "SY":
		l.breakLine()
		l.add(asText(arguments))
	case "nf", "EX", "Bd":
		l.breakLine()
		l.unfilled = true
	case "fi", "EE", "Ed":
		l.unfilled = false
	case "Xc":
		l.extended = false
		l.add(line)
	case "IX", "UR", "UE", "MT", "ME":
	default:
		return l.addInline(name, arguments, line)
	}
	return true
}

// addInline keeps a macro that prints its arguments, and reports whether name is one.
func (l *layout) addInline(name, arguments, line string) bool {
	if !isFontMacro(name) && !isMdocMacro(name) {
		return false
	}
	// Alone, a font macro only sets the font of the next line.
	if arguments != "" || !isFontMacro(name) {
		l.add(line)
	}
	return true
}

func (l *layout) beginIndented(arguments string) {
	term := ""
	if arguments != "" {
		term, _ = cutArgument(arguments)
	}
	if term == "" {
		l.begin(prose, "")
		l.hanging = true
		return
	}
	l.begin(tag, `\&`+term)
}

func (l *layout) beginItem(arguments string) {
	l.begin(tag, "")
	l.extended = strings.HasSuffix(arguments, "Xo") || strings.Contains(arguments, "Xo ")
	l.add(".No " + arguments)
}

// asText returns a line that prints a macro's arguments, or "" if there are none.
func asText(arguments string) string {
	if arguments == "" {
		return ""
	}
	return ".R " + arguments
}
