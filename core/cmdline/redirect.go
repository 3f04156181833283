package cmdline

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/cli2mcp/cli2mcp/core/cmdline/inside"
)

var stderrToStdout = inside.Redirection{Stream: 2, How: inside.Copy, Target: "1"}

// operators gives what each means where no number comes before it.
var operators = map[syntax.RedirOperator]inside.Redirection{
	syntax.RdrIn:   {Stream: 0, How: inside.Read},
	syntax.RdrOut:  {Stream: 1, How: inside.Write},
	syntax.RdrClob: {Stream: 1, How: inside.Write},
	syntax.RdrAll:  {Stream: 1, How: inside.Write},
	syntax.AppOut:  {Stream: 1, How: inside.Append},
	syntax.AppAll:  {Stream: 1, How: inside.Append},
	syntax.DplOut:  {Stream: 1, How: inside.Copy},
}

var streams = []string{"0", "1", "2"}

func (r *reader) addRedirection(stage *Stage, redirect *syntax.Redirect) error {
	if redirect.Op == syntax.Hdoc || redirect.Op == syntax.DashHdoc || redirect.Op == syntax.WordHdoc {
		return r.addText(stage, redirect)
	}
	target, err := r.readWord(redirect.Word)
	if err != nil {
		return err
	}
	added, isKnown := operators[redirect.Op]
	added.Target = target.Text
	if redirect.N != nil {
		added.Stream = slices.Index(streams, redirect.N.Value)
	}
	if !isKnown || added.Stream < 0 || added.How == inside.Copy && !slices.Contains(streams, added.Target) {
		return fmt.Errorf("this use of %s is not served; write <, >, >>, 2>, 2>&1, >&2 or <<", redirect.Op)
	}
	stage.Redirections = append(stage.Redirections, added)
	if redirect.Op == syntax.RdrAll || redirect.Op == syntax.AppAll {
		stage.Redirections = append(stage.Redirections, stderrToStdout)
	}
	return nil
}

// addText takes a here-document, or the word after <<<.
func (r *reader) addText(stage *Stage, redirect *syntax.Redirect) error {
	readsFile := slices.ContainsFunc(stage.Redirections, func(other inside.Redirection) bool { return other.Stream == 0 })
	if readsFile || redirect.N != nil {
		return errors.New("a here-document must be the stage's one input; leave out the other, or the number")
	}
	if redirect.Op == syntax.WordHdoc {
		word, err := r.readWord(redirect.Word)
		stage.Stdin = new(word.Text + "\n")
		return err
	}
	body, err := hereDocument(redirect)
	stage.Stdin = &body
	return err
}

var hereEscapes = strings.NewReplacer(`\\`, `\`, `\$`, `$`, "\\`", "`")

func hereDocument(redirect *syntax.Redirect) (string, error) {
	if redirect.Hdoc == nil {
		return "", nil
	}
	var body strings.Builder
	for _, part := range redirect.Hdoc.Parts {
		literal, isLiteral := part.(*syntax.Lit)
		if !isLiteral {
			return "", errors.New("there are no variables or substitutions; to keep $ and ` as text, write <<'EOF'")
		}
		body.WriteString(literal.Value)
	}
	whole := withReturns.Replace(body.String())
	if end := redirect.Word.Lit(); end != "" && !strings.Contains(end, `\`) { // the delimiter is not quoted
		whole = hereEscapes.Replace(whole)
	}
	if redirect.Op != syntax.DashHdoc {
		return whole, nil
	}
	body.Reset()
	for line := range strings.Lines(whole) {
		body.WriteString(strings.TrimLeft(line, "\t"))
	}
	return body.String(), nil
}
