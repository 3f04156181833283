package manpage

import "strings"

// printedLine is a line of a formatted manual, without its margins.
type printedLine struct {
	text   string
	indent int
}

// readPrinted cuts a formatted manual into blocks, by their margins and the blank lines between them.
func readPrinted(page string) *document {
	d := &document{render: joinPrinted}
	lines := unwrapTerms(splitPrinted(page))
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.text
	}
	for i := 0; i < len(lines); {
		l := lines[i]
		end := i + 1
		switch {
		case l.text == "":
		case l.indent == 0 && isTitle(l.text):
			d.blocks = append(d.blocks, block{kind: heading, lines: texts[i:end]})
		default:
			term, rest := cutTerm(lines[i:])
			if term != "" {
				d.blocks = append(d.blocks, block{kind: tag, indent: l.indent, lines: []string{term}})
				texts[i] = rest
			}
			if term != "" && rest == "" {
				break
			}
			end = i + paragraphSize(lines[i:], term != "")
			if term != "" {
				l.indent++
			}
			d.blocks = append(d.blocks, block{indent: l.indent, lines: texts[i:end]})
		}
		i = end
	}
	return d
}

func splitPrinted(page string) []printedLine {
	lines := make([]printedLine, 0, len(page)/32)
	for page != "" {
		var raw string
		raw, page, _ = strings.Cut(page, "\n")
		text := trimLeft(raw)
		indent := 0
		for i := range len(raw) - len(text) {
			if raw[i] == '\t' {
				indent |= 7 // the last column before a tab stop
			}
			indent++
		}
		lines = append(lines, printedLine{text, indent})
	}
	return lines
}

func isTitle(text string) bool {
	return len(text) < maxTitle && isLetter(text[0]) && strings.ToUpper(text) == text
}

// paragraphSize counts the lines that make one paragraph with the first, which may stand left of the others.
func paragraphSize(lines []printedLine, hangs bool) int {
	size := 1
	for size < len(lines) && lines[size].text != "" && lines[size].indent > 0 {
		l := lines[size]
		outdented := l.indent < lines[size-1].indent
		if isBulleted(l.text) || startsFlag(l.text) && (outdented || hangs && l.indent == lines[0].indent) {
			break
		}
		size++
	}
	return size
}

// cutTerm splits the first line into the term of an item and the start of its description.
// The term is empty if the line starts no item.
func cutTerm(lines []printedLine) (term, rest string) {
	first := lines[0]
	if !startsFlag(first.text) {
		if isName(first.text) && len(lines) > 1 && lines[1].indent > first.indent {
			return first.text, ""
		}
		return "", ""
	}
	if end := typeRemarkEnd(first.text); end > 0 {
		return asSwitchIfNegated(first.text[:end]), trimLeft(first.text[end:])
	}
	// A short term shares its line with the description, which starts at the next margin.
	const margin = 7
	if at(first.text, margin-1) == ' ' && at(first.text, margin-2) != ',' && isAlnum(at(first.text, margin)) {
		sharesLine := len(lines) > 1 && lines[1].indent == first.indent+margin && len(first.text) > 40
		if sharesLine || at(first.text, margin-2) == ' ' {
			return first.text[:margin], first.text[margin:]
		}
	}
	for _, below := range lines[1:min(len(lines), 4)] {
		if below.text != "" && below.indent > first.indent {
			return first.text, ""
		}
		if below.text != "" && !startsFlag(below.text) {
			break
		}
	}
	return "", ""
}

// typeRemarkEnd returns where the term ends in "--vent | --no-vent (boolean) Open the vent", or 0 in any other line.
func typeRemarkEnd(line string) int {
	flags, rest, _ := strings.Cut(line, "(")
	kind, _, closed := strings.Cut(rest, ")")
	if !closed || !isName(kind) || !isLower(kind[0]) || !holdsOnlyFlags(flags) {
		return 0
	}
	return len(flags) + len("(") + len(kind) + len(")")
}

// asSwitchIfNegated corrects the type in a term like "--vent | --no-vent (structure)", which takes no value.
func asSwitchIfNegated(term string) string {
	flags, _, _ := strings.Cut(term, "(")
	flag, other, _ := strings.Cut(flags, "|")
	if strings.TrimSpace(other) == "--no-"+strings.Trim(flag, "- ") {
		return flags + "(boolean)"
	}
	return term
}

// joinPrinted mends the words that the formatter broke at the ends of lines.
func joinPrinted(lines []string, s style) string {
	var text strings.Builder
	for i, line := range lines {
		if text.Len() >= s.limit {
			break
		}
		start, broken := strings.CutSuffix(line, "\u2010")
		if !broken && i+1 < len(lines) && isLower(at(lines[i+1], 0)) && isLower(at(line, len(line)-2)) {
			start, broken = strings.CutSuffix(line, "-")
			if broken && strings.Contains(start[strings.LastIndexByte(start, ' ')+1:], "-") {
				start = line // The hyphen is the word's own.
			}
		}
		text.WriteString(start)
		if !broken {
			text.WriteByte('\n')
		}
	}
	return text.String()
}

func isBulleted(text string) bool { return cutBullet(text) != text }

func cutBullet(text string) string {
	mark, rest := cutWord(text)
	if rest != "" && (mark == "o" || mark == "*" || mark == "•" || mark == "·") {
		return rest
	}
	return text
}
