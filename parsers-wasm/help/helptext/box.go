package helptext

import (
	"slices"
	"strings"
)

// A drawn box holds a table whose cells wrap, even in the middle of a word.
// It is rewritten here as the plain list that the same library prints without boxes.

// maxBoxWidth bounds the columns that are searched for gutters.
const maxBoxWidth = 400

// gutter is the width of the space between two columns.
const gutter = 2

// appendBox adds the box that opens with the line top, and returns the text after its rows.
func appendBox(lines []line, top, text string) ([]line, string) {
	title := strings.Trim(top, "╭╮┌┐─ ")
	if title != "" {
		lines = append(lines, line{text: title + ":"})
	}
	var rows []string
	for {
		raw, rest, _ := strings.Cut(text, "\n")
		row, framed := strings.CutPrefix(raw, "│")
		if !framed {
			break
		}
		row = strings.TrimSuffix(strings.TrimRight(row, " "), "│")
		if star := skipSpace(row, 0); star < 3 && startsWith(row[star:], "*  ") {
			row = strings.Replace(row, "*", " ", 1)
		}
		rows = append(rows, row)
		text = rest
	}
	flags := len(rows) > 0 && startsFlag(strings.TrimSpace(rows[0]))
	if !flags && classify(strings.ToLower(title)) != operandSection {
		for _, row := range rows {
			if trimmed := strings.TrimSpace(row); trimmed != "" {
				lines = append(lines, line{text: trimmed, indent: 1 + skipSpace(row, 0)})
			}
		}
		return lines, text
	}
	for _, cells := range unwrapRows(rows) {
		if row := plainRow(cells); row != "" {
			lines = append(lines, line{text: row, indent: 2})
		}
	}
	return lines, text
}

// appendRuledTable adds a table that has lines between its columns, the last of which describes the others.
func appendRuledTable(lines []line, text string) ([]line, string) {
	const headIndent, bodyIndent = 2, 12
	for startsWithAny(text, "│", "├") {
		var raw string
		raw, text, _ = strings.Cut(text, "\n")
		cells := strings.Split(strings.TrimRight(raw, " "), "│")
		if len(cells) < 4 {
			continue
		}
		var names []string
		for _, cell := range cells[1 : len(cells)-2] {
			cell = squeeze(cell)
			if cell != "" {
				names = append(names, cell)
			}
		}
		if names != nil {
			lines = append(lines, line{text: strings.Join(names, ", "), indent: headIndent})
		}
		if description := strings.TrimSpace(cells[len(cells)-2]); description != "" {
			lines = append(lines, line{text: description, indent: bodyIndent})
		}
	}
	return lines, text
}

// boxColumns returns where each column starts: after two places that are blank in every row.
func boxColumns(rows [][]rune) []int {
	var used [maxBoxWidth]bool
	for _, row := range rows {
		for i, r := range row[:min(len(row), maxBoxWidth)] {
			used[i] = used[i] || r != ' '
		}
	}
	var starts []int
	for i := range used {
		if used[i] && (starts == nil || !used[i-1] && !used[i-2]) {
			starts = append(starts, i)
		}
	}
	return starts
}

// boxCell holds the lines of one cell.
type boxCell []string

// extend adds a piece that is the rest of a flag, which was broken where it filled the cell's width.
func (c boxCell) extend(piece string, width int) bool {
	fillsWidth := len(c) == 1 && len(c[0]) == width && isLong(c[0])
	if !fillsWidth {
		return false
	}
	if startsWith(piece, "--") || isShort(strings.TrimSuffix(firstWord(piece), ",")) {
		return false // The piece is another flag.
	}
	c[0] += piece
	return true
}

// unwrapRows cuts the rows into cells. A row with a blank first cell goes on from the one above.
func unwrapRows(rows []string) [][]boxCell {
	runes := make([][]rune, len(rows))
	for i, row := range rows {
		runes[i] = []rune(row)
	}
	const maxColumns = 8
	starts := boxColumns(runes)
	starts = starts[:min(len(starts), maxColumns)]
	var table [][]boxCell
	for _, row := range runes {
		for i, start := range starts {
			end := len(row)
			if i+1 < len(starts) {
				end = min(end, starts[i+1])
			}
			piece := strings.TrimSpace(string(row[min(start, end):end]))
			if piece == "" {
				continue
			}
			if i == 0 && table != nil && len(starts) > 1 && table[len(table)-1][0].extend(piece, starts[1]-start-gutter) {
				continue
			}
			// A flag that has only a short spelling leaves the first cell blank too.
			onlyShort := i == 1 && len(starts) > 2 && startsFlag(piece) && row[starts[0]] == ' '
			if table == nil || i == 0 || onlyShort {
				table = append(table, make([]boxCell, len(starts)))
			}
			cells := table[len(table)-1]
			cells[i] = append(cells[i], piece)
		}
	}
	return table
}

// plainRow writes a row as "--on, -o / --off TYPE  Description".
func plainRow(cells []boxCell) string {
	var on, off []string
	var value, description string
	for i, cell := range cells {
		text := strings.Join(cell, " ")
		last := i > 0 && i == len(cells)-1
		switch {
		case text == "":
		case startsFlag(text) && value+description == "" && (!last || !strings.Contains(text, " ")):
			on, off = addBoxFlags(on, off, text)
		case i == 0:
			on = append(on, text)
		case value+description == "" && isTypeCell(text, last):
			value, _, _ = strings.Cut(text, " [")
			if text[0] == '[' {
				value = strings.Join(cell, "")
			}
		default:
			description += " " + text
		}
	}
	// A name that was cut short cannot be passed.
	isCut := func(name string) bool { return strings.HasSuffix(name, "…") }
	on = slices.DeleteFunc(on, isCut)
	off = slices.DeleteFunc(off, isCut)
	if len(on) == 0 {
		return ""
	}
	row := strings.Join(on, ", ")
	if len(off) > 0 {
		row += " / " + strings.Join(off, ", ")
	}
	if value != "" && startsFlag(row) {
		row += " " + value
	}
	return strings.TrimSpace(row + " " + description)
}

// addBoxFlags sorts a cell's spellings. Those that turn a switch off follow a slash, or start with a second long cell.
func addBoxFlags(on, off []string, cell string) (newOn, newOff []string) {
	split := func(s string) []string { return strings.Fields(strings.ReplaceAll(s, ",", " ")) }
	if yes, no, paired := strings.Cut(cell, "/"); paired {
		return append(on, split(yes)...), append(off, split(no)...)
	}
	if len(off) > 0 || isLong(cell) && slices.ContainsFunc(on, isLong) {
		return on, append(off, split(cell)...)
	}
	return append(on, split(cell)...), off
}

// isTypeCell tells a type from a description, which is the last cell if there is one.
func isTypeCell(text string, last bool) bool {
	name, _, _ := strings.Cut(text, " [")
	if !last && (!strings.Contains(name, " ") || name[0] == '<') {
		return true
	}
	listsChoices := isWrapped(text, '[') && strings.Contains(text, "|")
	return listsChoices || isCaps(name) && !isTag(name)
}
