package helptext

import "strings"

// maxUsage bounds the bytes of usage that are kept, since nested brackets make them costly to read.
const maxUsage = 32 << 10

// readUsage takes the usage block that starts at l, if one does.
func (r *reader) readUsage(l line) bool {
	first, labelled := cutUsageLabel(l.text)
	switch {
	case labelled && r.section.kind == exampleSection && l.indent > r.section.indent:
		return false
	case labelled:
		if r.usageLabel == "" {
			r.usageLabel = l.text[:len(l.text)-len(first)]
		}
		if startsWith(l.text, "usage of ") {
			r.addForm([]string{strings.TrimSuffix(l.text[len("usage of "):], ":")})
			return true
		}
	case !r.isBareUsage(l):
		return false
	}
	r.section = section{}
	if first == "" {
		if isRule(r.peek(0).text) {
			r.next++
		}
		if r.peek(0).text == "" && r.next < len(r.lines) {
			r.next++
		}
		l = r.peek(0)
		if l.text == "" || startsFlag(l.text) || lastByte(l.text) == ':' {
			return true
		}
		first = strings.TrimPrefix(l.text, "$ ")
		r.next++
	}
	r.readForms(first, l.indent)
	return true
}

func cutUsageLabel(text string) (rest string, ok bool) {
	rest, ok = cutAny(text, "usages", "usage", "synopsis", "syntax")
	if !ok {
		return text, false
	}
	if startsWith(rest, " of ") && lastByte(rest) == ':' && strings.Count(rest, " ") == 2 {
		return "", true
	}
	rest = strings.TrimLeft(rest, " \t")
	if rest == "" || rest[0] == ':' && isUsageStart(rest[1:]) {
		return strings.TrimLeft(rest, ":$ \t"), true
	}
	return text, false
}

func isUsageStart(rest string) bool { return !startsWithAny(rest, " error", " invalid") }

// isBareUsage reports whether l is a synopsis with no label: the program's name, then brackets.
func (r *reader) isBareUsage(l line) bool {
	if len(r.entries)+len(r.commands) > 0 || r.section.kind != noSection || !r.startsWithProgram(l.text) {
		return false
	}
	if len(r.usage) > 0 && !r.isSiblingForm(l) {
		return false
	}
	words := strings.SplitN(l.text, " ", 6)
	for _, word := range words[1:] {
		if c := at(word, 0); c == '[' || c == '<' {
			return !startsWith(word, "[version")
		}
		if !isCommandName(word) && !startsFlag(word) {
			break
		}
	}
	return false
}

// isSiblingForm reports whether l opens a paragraph about another subcommand than the first form does, on a
// page that has no usage label.
func (r *reader) isSiblingForm(l line) bool {
	first, _ := cutPath(r.usage[0])
	path, _ := cutPath(l.text)
	return r.usageLabel == "" && r.peek(-2).text == "" && len(first) > 0 && len(path) > 0 && path[0] != first[0]
}

// startsWithProgram also accepts "host tool" for a program "host-tool", which its host runs as a subcommand.
func (p *page) startsWithProgram(text string) bool {
	host, tool, hosted := strings.Cut(p.program, "-")
	return p.isProgram(firstWord(text)) || hosted && strings.HasPrefix(text, host+" "+tool+" ")
}

func (p *page) isProgram(word string) bool {
	return word != "" && word[strings.LastIndexByte(word, '/')+1:] == p.program
}

// readForms collects the forms of a usage block, each joined into one line.
func (r *reader) readForms(first string, indent int) {
	invocation := firstWord(first)
	form := []string{first}
	for {
		l := r.peek(0)
		skip := 1
		if l.text == "" {
			l = r.peek(1)
			skip = 2
		}
		text, alternative := cutAny(l.text, "or:", "or ", "usage:", "$ ")
		text = strings.TrimLeft(text, " \t")
		word := firstWord(text)
		restart := word == invocation || r.isProgram(word)
		switch {
		case restart && (alternative || startsForm(l, indent, skip > 1)):
			r.addForm(form)
			form = append(form[:0], text)
		case skip == 1 && continuesForm(l, indent):
			form = append(form, l.text)
		case skip == 1 && l.indent > indent && l.text[0] == '(':
			// A remark between two forms.
		default:
			r.addForm(form)
			return
		}
		r.next += skip
	}
}

// addForm joins the lines of one form. Forms past maxUsage are dropped.
func (r *reader) addForm(parts []string) {
	if len(parts) == 1 {
		parts[0] = withoutComment(parts[0])
	}
	form := squeeze(strings.Join(parts, " "))
	r.usageSize += len(form) + 1
	if r.usageSize <= maxUsage {
		r.usage = append(r.usage, form)
	}
}

// withoutComment removes the words that stand beside a form, past a gap.
func withoutComment(text string) string {
	form, comment := cutGap(text)
	if isSentence(comment) || at(comment, 0) == '#' {
		return form
	}
	hasArguments := len(form) > len(firstWord(form))
	if word := firstWord(comment); hasArguments && consistsOf(word, isLetter) && !isCaps(word) {
		return form
	}
	return text
}

// startsForm reports whether a line that opens with the program's name is another form, not prose about it.
func startsForm(l line, indent int, afterBlank bool) bool {
	cell, comment := cutGap(l.text)
	if afterBlank && (l.indent == 0 || l.indent < indent) {
		return false
	}
	if l.indent > indent && !afterBlank || comment != "" {
		return true
	}
	return !isSentence(cell) && !startsWithAny(cell[len(firstWord(cell)):], " -- ", " - ")
}

// continuesForm reports whether l is the wrapped rest of a usage form.
func continuesForm(l line, indent int) bool {
	switch c := l.text[0]; {
	case l.indent < indent || l.indent == 0 && c != '[':
		return false
	case startsFlag(l.text):
		h, ok := readHead(l.text, 0)
		return l.indent > indent+longColumn && (!ok || h.inline == "" || h.crowded && !isSentence(h.inline))
	case c == '[' || c == '{' || c == '<' || c == '|' || c == '.':
		_, comment := cutGap(l.text)
		return !isSentence(comment)
	case c == '(':
		return !isSentence(l.text[1:])
	}
	return l.indent > indent+3 && !isSentence(l.text) && lastByte(l.text) != ':' &&
		(l.indent > indent+longColumn || isCaps(firstWord(l.text)))
}

// isSentence reports whether text starts with plain words, unlike the syntax of a command.
func isSentence(text string) bool {
	plain := 0
	for word := range strings.SplitSeq(text, " ") {
		word = strings.TrimRight(word, ",.)")
		if !consistsOf(word, isLetter) || isCaps(word) && plain > 0 {
			return false
		}
		plain++
		if plain == 3 || plain == 2 && (word == "is" || word == "the" || word == "a" || word == "are") {
			return !containsAny(text, " [", " <", " { ")
		}
	}
	return false
}

func (p *page) usageText() string {
	const maxForms = 12
	return strings.Join(p.usage[:min(len(p.usage), maxForms)], "\n")
}
