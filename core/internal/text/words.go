package text

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxLine is far above what fits in an argv, and keeps nested input from exhausting the parser.
const maxLine = 256 << 10

// SplitWords splits a line as a shell would, but refuses whatever a shell would go on to
// interpret: operators, redirections, variables and comments. Patterns stay as they are.
func SplitWords(line string) ([]string, error) {
	if len(line) > maxLine {
		return nil, fmt.Errorf("the command line is longer than the limit of %d KiB", maxLine>>10)
	}
	// The first word keeps the second from being read as a keyword or an assignment.
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader("x "+strings.TrimSpace(line)), "")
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
	for i, word := range call.Args[1:] {
		var text strings.Builder
		if !unquote(&text, word.Parts, false) {
			return nil, refusal
		}
		words[i] = text.String()
	}
	return words, nil
}

var doubleQuoteEscapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, `$`, "\\`", "`")

func unquote(out *strings.Builder, parts []syntax.WordPart, inQuotes bool) bool {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if inQuotes {
				out.WriteString(doubleQuoteEscapes.Replace(part.Value))
				continue
			}
			for i := 0; i < len(part.Value); i++ {
				if part.Value[i] == '\\' && i+1 < len(part.Value) {
					i++
				}
				out.WriteByte(part.Value[i])
			}
		case *syntax.SglQuoted:
			out.WriteString(part.Value)
			if part.Dollar {
				return false
			}
		case *syntax.DblQuoted:
			if !unquote(out, part.Parts, true) {
				return false
			}
		default:
			return false
		}
	}
	return true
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
