package manpage

import (
	"strconv"
	"strings"
)

const (
	// maxExpansion bounds the bytes that a page's own macros add to it.
	maxExpansion = 1 << 20
	maxNesting   = 8
)

// roff reads the source of a manual: its requests here, and its macros in layout.go.
type roff struct {
	layout
	strings map[string]string
	macros  map[string]string
	// pendingElse holds, for each .ie that awaits its .el, whether that will be taken.
	pendingElse []bool
	expanded    int
	nesting     int
	// name is what mdoc's .Nm stands for.
	name string
}

// isRoff reports whether text is the source of a manual, and not a printed one.
func isRoff(text string) bool {
	return isControl(strings.TrimLeft(text, "\n")) || containsAny(text[:min(len(text), 4096)], "\n.TH ", "\n.Dd ")
}

func isControl(line string) bool { return line != "" && (line[0] == '.' || line[0] == '\'') }

// cutRequest splits a control line into the name of its request or macro, and the arguments.
func cutRequest(line string) (name, arguments string) {
	line = trimLeft(line[1:])
	for i := range len(line) {
		if c := line[i]; c == ' ' || c == '\t' || c == '\\' {
			return line[:i], trimLeft(line[i:])
		}
	}
	return line, ""
}

func readRoff(source string) *document {
	r := &roff{strings: map[string]string{}, macros: map[string]string{}}
	r.lines = make([]string, 0, len(source)/24)
	r.read(source)
	r.endBlock()
	return &document{blocks: r.blocks, render: r.render}
}

func (r *roff) read(source string) {
	for source != "" {
		var line string
		line, source = cutLine(source)
		source = r.readLine(line, source)
	}
}

// cutLine returns the next line, joined with those that a final backslash continues it on.
func cutLine(source string) (line, rest string) {
	end := strings.IndexByte(source, '\n')
	if end < 0 {
		return source, ""
	}
	if !isContinued(source[:end]) {
		return source[:end], source[end+1:]
	}
	var joined strings.Builder
	for {
		line, source, _ = strings.Cut(source, "\n")
		if !isContinued(line) {
			return joined.String() + line, source
		}
		joined.WriteString(line[:len(line)-1])
	}
}

func isContinued(line string) bool {
	return at(line, len(line)-1) == '\\' && at(line, len(line)-2) != '\\' && !strings.Contains(line, `\"`)
}

// readLine takes one line, and returns what it leaves of the source that follows.
func (r *roff) readLine(line, source string) string {
	for isControl(line) {
		name, arguments := cutRequest(line)
		switch name {
		case "if", "ie", "el", "while":
			holds, body := r.branch(name, arguments)
			if !holds {
				return skipBranch(body, source)
			}
			line = trimLeft(strings.TrimPrefix(body, `\{`))
			if line == "" {
				return source
			}
			continue
		case "de", "de1", "am", "ig":
			return r.define(name, arguments, source)
		case "ds", "ds1":
			key, value := cutWord(arguments)
			r.strings[key] = strings.TrimPrefix(value, `"`)
		case "":
		default:
			r.call(name, arguments, line)
		}
		return source
	}
	r.addText(line)
	return source
}

// branch decides a conditional as a terminal's groff would. What cannot be known is false.
func (r *roff) branch(request, arguments string) (holds bool, body string) {
	if request == "el" {
		last := len(r.pendingElse) - 1
		if last < 0 {
			return false, arguments
		}
		holds = r.pendingElse[last]
		r.pendingElse = r.pendingElse[:last]
		return holds, arguments
	}
	condition, body := cutWord(arguments)
	if brace := strings.Index(condition, `\{`); brace >= 0 {
		condition = condition[:brace]
		body = arguments[brace:]
	}
	switch condition {
	case "n", "!t", `\n(.g`, `\n[.g]`:
		holds = request != "while"
	}
	if request == "ie" {
		r.pendingElse = append(r.pendingElse, !holds)
	}
	return holds, body
}

// skipBranch returns the source after the braces that body opens.
func skipBranch(body, source string) string {
	for open := 0; ; {
		open += strings.Count(body, `\{`) - strings.Count(body, `\}`)
		if open <= 0 || source == "" {
			return source
		}
		body, source, _ = strings.Cut(source, "\n")
	}
}

// define keeps a macro's body, and returns the source after it.
func (r *roff) define(request, arguments, source string) string {
	name, end := cutWord(arguments)
	if request == "ig" {
		end = name
	}
	end, _ = cutWord(end)
	if !isName(end) {
		end = "."
	}
	for rest := source; rest != ""; {
		body := source[:len(source)-len(rest)]
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		if !isControl(line) {
			continue
		}
		if called, _ := cutRequest(line); called != end {
			continue
		}
		if request == "de" || request == "de1" {
			r.macros[name] = strings.ReplaceAll(body, `\\`, `\`)
		}
		return rest
	}
	return ""
}

// call runs a macro. The standard ones keep their meaning, even where the page defines them for old formatters.
func (r *roff) call(name, arguments, line string) {
	if name == "Nm" && r.name == "" {
		r.name, _ = cutWord(arguments)
	}
	if r.arrange(name, arguments, line) {
		return
	}
	body := r.macros[name]
	cost := len(body) + strings.Count(body, `\$`)*len(arguments)
	if body == "" || r.nesting == maxNesting || r.expanded+cost > maxExpansion {
		return
	}
	r.expanded += cost
	r.nesting++
	r.read(substitute(body, splitArguments(arguments)))
	r.nesting--
}

// substitute fills in a macro's arguments.
func substitute(body string, arguments []string) string {
	var filled strings.Builder
	for {
		before, after, found := strings.Cut(body, `\$`)
		filled.WriteString(before)
		if !found || after == "" {
			return filled.String()
		}
		number, err := strconv.Atoi(after[:1])
		if err != nil {
			filled.WriteString(strings.Join(arguments, " "))
		} else if 1 <= number && number <= len(arguments) {
			filled.WriteString(arguments[number-1])
		}
		body = after[1:]
	}
}

// splitArguments splits a macro's arguments at blanks that are neither quoted nor escaped.
func splitArguments(text string) []string {
	var arguments []string
	for {
		text = trimLeft(text)
		if text == "" || strings.HasPrefix(text, `\"`) {
			return arguments
		}
		var argument string
		argument, text = cutArgument(text)
		arguments = append(arguments, argument)
	}
}

func cutArgument(text string) (argument, rest string) {
	quoted := text[0] == '"'
	if quoted {
		text = text[1:]
	}
	end := 0
	for ; end < len(text); end++ {
		c := text[end]
		if c == '\\' || quoted && c == '"' && at(text, end+1) == '"' {
			end++
		} else if quoted && c == '"' || !quoted && (c == ' ' || c == '\t') {
			break
		}
	}
	argument = text[:min(end, len(text))]
	if quoted {
		argument = strings.ReplaceAll(argument, `""`, `"`)
	}
	return argument, text[min(end+1, len(text)):]
}
