package manpage

import "strings"

// maxWrapped bounds the lines of one term.
const maxWrapped = 3

// unwrapTerms puts back on one line each term like "--vent | --no-vent (boolean)" that the formatter wrapped.
func unwrapTerms(lines []printedLine) []printedLine {
	var flags map[string]bool
	isFlag := func(word string) bool {
		if flags == nil {
			flags = leadingFlags(lines)
		}
		return flags[word]
	}
	unwrapped := make([]printedLine, 0, len(lines))
	for i := 0; i < len(lines); {
		line, size := unwrapTerm(lines[i:], isFlag)
		unwrapped = append(unwrapped, line)
		i += size
	}
	return unwrapped
}

// unwrapTerm returns the first line, or the whole term that starts there, and the number of lines that it took.
func unwrapTerm(lines []printedLine, isFlag func(string) bool) (printedLine, int) {
	first := lines[0]
	text := first.text
	for i := 1; i < min(len(lines), maxWrapped) && isUnfinishedTerm(text); i++ {
		next := lines[i]
		continues := strings.HasSuffix(text, "|") || !startsFlag(next.text)
		if next.text == "" || next.indent != first.indent || !continues {
			break
		}
		text = joinTerm(text, next.text, isFlag)
		if typeRemarkEnd(text) > 0 {
			return printedLine{text, first.indent}, i + 1
		}
	}
	return first, 1
}

func isUnfinishedTerm(text string) bool {
	flags, remark, _ := strings.Cut(text, "(")
	return holdsOnlyFlags(flags) && !strings.ContainsAny(remark, ") ")
}

func holdsOnlyFlags(text string) bool {
	if !startsFlag(text) {
		return false
	}
	for word := range strings.FieldsSeq(text) {
		if word != "|" && !startsFlag(word) {
			return false
		}
	}
	return true
}

// joinTerm drops a hyphen at the end of a line unless it is a flag's own, as the rest of the page tells.
func joinTerm(line, next string, isFlag func(string) bool) string {
	if start, broken := strings.CutSuffix(line, "\u2010"); broken {
		return start + next
	}
	start, broken := strings.CutSuffix(line, "-")
	if !broken {
		return line + " " + next
	}
	end, _ := cutWord(next)
	word := start[strings.LastIndexByte(start, ' ')+1:] + end
	if !startsFlag(word) || isFlag(word) {
		return start + next
	}
	return line + next
}

// leadingFlags returns the flags of the lines that start as a synopsis shows one.
func leadingFlags(lines []printedLine) map[string]bool {
	flags := map[string]bool{}
	for _, l := range lines {
		if !startsFlag(strings.TrimPrefix(l.text, "[")) {
			continue
		}
		for word := range strings.FieldsSeq(l.text) {
			flags[strings.Trim(word, "[]")] = true
		}
	}
	return flags
}
