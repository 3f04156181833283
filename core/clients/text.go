package clients

import "strings"

// splice replaces text[from:to], and gives the new lines the ending that the text's first line has.
func splice(text string, from, to int, insert string) string {
	if strings.HasSuffix(text[:lineEnd(text, 0)], "\r\n") {
		insert = strings.ReplaceAll(insert, "\n", "\r\n")
	}
	return text[:from] + insert + text[to:]
}

// insertLines adds whole lines at the start of a line, or at the end of the text.
func insertLines(text string, at int, lines string) string {
	if at > 0 && text[at-1] != '\n' {
		lines = "\n" + lines
	}
	return splice(text, at, at, lines)
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

// lineEnd returns the offset past the line's break.
func lineEnd(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}

// indentAt returns the indentation of the line that holds an offset.
func indentAt(text string, at int) string {
	line := text[lineStart(text, at):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}
