package text

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxLine is far above what fits in an argv.
	maxLine = 256 << 10
	// maxFrames is far above what a line needs that can be served.
	maxFrames = 2000
)

// shallow stops the parser, which has no limit on nesting, once its calls go too deep.
type shallow struct{ io.Reader }

func (s shallow) Read(buffer []byte) (int, error) {
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errors.New("it is nested too deeply")
	}
	return s.Reader.Read(buffer)
}

// ParseShell parses a command line, with its comments.
func ParseShell(line string) (*syntax.File, error) {
	if len(line) > maxLine {
		return nil, fmt.Errorf("it is longer than the limit of %d KiB", maxLine>>10)
	}
	return syntax.NewParser(syntax.KeepComments(true)).Parse(shallow{strings.NewReader(line)}, "")
}

// SplitWords splits a line as a shell would, but refuses whatever a shell would go on to
// interpret: operators, redirections, variables and comments. Patterns stay as they are.
func SplitWords(line string) ([]string, error) {
	// The first word keeps the second from being read as a keyword or an assignment.
	file, err := ParseShell("x " + strings.TrimSpace(line))
	if err != nil {
		return nil, fmt.Errorf("cannot split %.80q into words: %w", line, err)
	}
	refusal := fmt.Errorf("there is no shell, so %.80q cannot use operators, redirections, $ or #; "+
		"put such text in single quotes", line)
	statement := file.Stmts[0]
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	isAlone := len(file.Stmts) == 1 && !statement.Semicolon.IsValid()
	hasComments := len(statement.Comments) > 0 || len(file.Last) > 0
	if !isCall || !isAlone || hasComments || len(statement.Redirs) > 0 {
		return nil, refusal
	}
	words := make([]string, len(call.Args)-1)
	for i, written := range call.Args[1:] {
		word, isPlain := ReadWord(written)
		if !isPlain {
			return nil, refusal
		}
		words[i] = word.Text
	}
	return words, nil
}

// Word is a word of a command line, without its quotes.
type Word struct {
	Text string
	// Pattern is set if the word can match files. What was quoted is escaped in it.
	Pattern string
}

// ReadWord removes quotes. It fails on a word with a variable or a substitution.
func ReadWord(written *syntax.Word) (word Word, isPlain bool) {
	var out unquoter
	isPlain = out.addParts(written.Parts, false)
	word.Text = out.text.String()
	if pattern.HasMeta(out.pattern.String(), 0) {
		word.Pattern = out.pattern.String()
	}
	return word, isPlain
}

type unquoter struct{ text, pattern strings.Builder }

var doubleQuoteEscapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, `$`, "\\`", "`")

func (u *unquoter) addParts(parts []syntax.WordPart, inQuotes bool) bool {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if inQuotes {
				u.addQuoted(doubleQuoteEscapes.Replace(part.Value))
			} else {
				u.addBare(part.Value)
			}
		case *syntax.SglQuoted:
			u.addQuoted(part.Value)
			if part.Dollar {
				return false
			}
		case *syntax.DblQuoted:
			if !u.addParts(part.Parts, true) {
				return false
			}
		default:
			return false
		}
	}
	return true
}

func (u *unquoter) addQuoted(text string) {
	u.text.WriteString(text)
	u.pattern.WriteString(pattern.QuoteMeta(text, 0))
}

func (u *unquoter) addBare(text string) {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) {
			i++
			if strings.IndexByte(`*?[]\`, text[i]) >= 0 {
				u.pattern.WriteByte('\\')
			}
		}
		u.text.WriteByte(text[i])
		u.pattern.WriteByte(text[i])
	}
}

// JoinWords is the reverse of SplitWords, and safe to give to a POSIX shell.
func JoinWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || strings.ContainsFunc(word, needsQuotes) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

func needsQuotes(r rune) bool { return r <= ' ' || strings.ContainsRune("!\"#$&'()*;<>?[\\]^`{|}", r) }
