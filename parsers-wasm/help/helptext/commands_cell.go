package helptext

import "strings"

// cutCommandCell parts a row at its gap, or at the dash or colon that stands for one.
// A name that reaches the column of summaries, if that is positive, leaves only one space.
func cutCommandCell(text string, column int) (cell, inline string) {
	cell, inline = cutGap(text)
	if name, rest, dashed := strings.Cut(cell, " - "); dashed {
		return name, text[len(cell)-len(rest):]
	}
	if name := firstWord(cell); strings.HasPrefix(cell[len(name):], " : ") {
		return name, text[len(name)+len(" : "):]
	}
	if name := firstWord(cell); lastByte(name) == ':' {
		return name[:len(name)-1], text[skipSpace(text, len(name)):]
	}
	if name := firstWord(cell); inline == "" && name != text && lastByte(name) != ',' {
		rest := text[len(name)+1:]
		if len(name) > 12 && isCapitalised(rest) {
			return name, rest
		}
		fillsColumn := column > 0 && len(name)+1 >= column
		if fillsColumn && strings.Contains(rest, " ") && !isPlaceholder(firstWord(rest)) {
			return name, rest
		}
	}
	// Arguments may fill the column, and leave one space before the summary.
	for w := wordAt(cell, len(firstWord(cell))); inline == "" && w.next < len(cell); {
		w = wordAt(cell, w.next)
		if !isPlaceholder(w.text) {
			break
		}
		if isCapitalised(cell[w.next:]) {
			return cell[:w.next-1], cell[w.next:]
		}
	}
	inline, _ = cutAny(inline, "- ", ": ", "-- ", "# ")
	return cell, inline
}

// cutInvocation removes the program's name, and the subcommands that lead to this page, from the start of a row.
func (r *reader) cutInvocation(cell string) (string, bool) {
	invocation := r.program
	if len(r.usage) > 0 {
		invocation = r.usage[0][:min(len(r.usage[0]), maxDescription)]
	}
	first := firstWord(cell)
	if first == cell {
		return cell, false
	}
	if !r.isProgram(first) && first != firstWord(invocation) {
		// A row may repeat the subcommands alone.
		invocation = invocation[skipSpace(invocation, len(firstWord(invocation))):]
		if first != firstWord(invocation) || !isCommandName(first) || !isCommandName(firstWord(cell[len(first)+1:])) {
			return cell, false
		}
	}
	for first != "" {
		cell = cell[skipSpace(cell, len(first)):]
		invocation = invocation[skipSpace(invocation, len(firstWord(invocation))):]
		first = firstWord(cell)
		if first != firstWord(invocation) || !isCommandName(first) {
			break
		}
	}
	return cell, true
}

// cutCommandNames reads "a, b", "a|b" or "a (b, c)", and returns the arguments that follow.
func cutCommandNames(cell string) (names []string, rest string) {
	for more := true; more && len(names) < maxSpellings; {
		end := span(cell, 0, func(c byte) bool { return !isSpace(c) && c != ',' && c != '|' && c != ')' && c != '*' })
		if !isCommandName(strings.ReplaceAll(cell[:end], ".", "-")) {
			break
		}
		names = append(names, cell[:end])
		cell, more = cutAny(cell[end:], ", ", ",", " | ", "|", " (or ", " (")
	}
	return names, strings.TrimLeft(cell, " )*")
}
