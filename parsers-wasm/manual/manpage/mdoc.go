package manpage

import (
	"slices"
	"strings"
)

// enclosure returns the marks that an mdoc macro puts around the rest of its line.
func enclosure(name string) (opener, closer string) {
	switch name {
	case "Op", "Bq":
		return "[", "]"
	case "Brq":
		return "{", "}"
	case "Pq":
		return "(", ")"
	case "Aq":
		return "<", ">"
	case "Dq", "Qq":
		return `"`, `"`
	case "Sq", "Ql":
		return "'", "'"
	}
	return "", ""
}

// delimiter returns the mark that an mdoc macro stands for.
func delimiter(name string) string {
	switch name {
	case "Oo", "Bo":
		return "["
	case "Oc", "Bc":
		return "]"
	case "Bro":
		return "{"
	case "Brc":
		return "}"
	case "Po":
		return "("
	case "Pc":
		return ")"
	}
	return ""
}

// isMdocMacro reports whether name is an mdoc macro that works within a line.
func isMdocMacro(name string) bool {
	switch name {
	case "Fl", "Ar", "Cm", "Ic", "Li", "Nm", "Nd", "No", "Ns", "Pa", "Xr", "Em", "Sy", "Ev", "Dv", "Va", "Er", "Fn",
		"Sx", "Tn", "Ux", "Bx", "Ox", "Fx", "Nx", "Ta", "Pf", "Sm", "Xo", "Xc", "Dl", "Lk", "Ad", "Do", "Dc", "So", "Sc":
		return true
	}
	opener, _ := enclosure(name)
	return opener != "" || delimiter(name) != ""
}

func isOpeningMark(word string) bool { return word == "[" || word == "(" || word == "{" }

func isClosingMark(word string) bool { return len(word) == 1 && strings.ContainsAny(word, ".,;:?!)]}") }

func isPlainWord(word string) bool {
	return word != "" && word != "|" && !isOpeningMark(word) && !isClosingMark(word) && !isMdocMacro(word)
}

// printMdoc prints a line of mdoc, on which each macro may call the next.
func (p *printer) printMdoc(name string, arguments []string) {
	if name == "Sm" {
		p.unspaced = len(arguments) > 0 && arguments[0] == "off"
		p.glued = false
		return
	}
	if name == "Nm" && p.markValues {
		p.newLine() // In a synopsis, it starts a form.
	}
	words := append([]string{name}, arguments...)
	end := len(words)
	for end > 1 && isClosingMark(words[end-1]) {
		end--
	}
	var closers []string
	for i, word := range words[:end] {
		if opener, closer := enclosure(word); opener != "" {
			p.printWord(opener)
			p.glued = true
			closers = append(closers, closer)
		}
		switch {
		case isMdocMacro(word):
			name = word
			p.printMacro(name, words[i+1:])
		case isPlainWord(word):
			p.printArgument(name, word)
		default:
			p.printMark(word)
		}
	}
	for _, closer := range slices.Backward(closers) {
		p.print(closer)
	}
	for _, mark := range words[end:] {
		p.printMark(mark)
	}
}

// printMacro prints what a macro itself stands for, given the words after it.
func (p *printer) printMacro(name string, following []string) {
	bare := len(following) == 0 || !isPlainWord(following[0])
	switch {
	case name == "Ns":
		p.glued = true
	case name == "Nd":
		p.printWord("-")
	case name == "Fl" && bare:
		p.printWord("-")
		p.glued = len(following) > 0 && isMdocMacro(following[0])
	case name == "Ar" && bare:
		p.printWord("<file> ...")
	case name == "Nm" && bare:
		p.printWord(p.name)
	case delimiter(name) != "":
		p.printMark(delimiter(name))
	}
}

func (p *printer) printArgument(macro, word string) {
	switch {
	case macro == "Fl":
		p.printWord("-" + word)
	case macro == "Ar" && p.markValues:
		p.printWord(`\fI` + word + `\fR`)
	case macro == "Xr" && len(word) == 1:
		p.print("(" + word + ")")
	default:
		p.printWord(word)
	}
}

func (p *printer) printMark(mark string) {
	p.glued = p.glued || isClosingMark(mark)
	p.printWord(mark)
	p.glued = p.glued || isOpeningMark(mark)
}

func (p *printer) printWord(word string) {
	p.space()
	p.print(word)
	p.glued = p.unspaced
}
