package cmdline

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
)

// maxStages bounds the sandboxes that one call, in one slot, can start.
const maxStages = 64

// returnStandIn takes the place of a carriage return, which sh keeps and the parser would drop. It is no character.
const returnStandIn = "\uFDD0"

var withReturns = strings.NewReplacer(returnStandIn, "\r")

// Parse reads a line, in which ~ stands for home. An error names the stage, and says what to write instead.
func Parse(source, home string) (Line[Stage], error) {
	if strings.ContainsAny(source, "\x00"+returnStandIn) {
		return nil, errors.New("a command line cannot hold NUL or U+FDD0; send such text in stdin")
	}
	file, err := text.ParseShell(strings.ReplaceAll(source, "\r", returnStandIn))
	if err != nil {
		return nil, fmt.Errorf("the command line cannot be read: %w%s", err, adviceFor(err))
	}
	if err := checkComments(file); err != nil {
		return nil, err
	}
	r := reader{home: home}
	for _, statement := range file.Stmts {
		if err := r.addList(statement, Always); err != nil {
			return nil, err
		}
	}
	if len(r.line) == 0 {
		return nil, errors.New("the command line is empty")
	}
	return r.line, nil
}

func adviceFor(err error) string {
	if _, isSyntax := errors.AsType[syntax.ParseError](err); !isSyntax {
		return ""
	}
	return "; close each quote and here-document, and put text with ( ) < > | & or ; in single quotes"
}

// checkComments refuses one such as #12, which was likely meant as an argument and would vanish.
func checkComments(file *syntax.File) error {
	for node := range syntax.Preorder(file) {
		comment, isComment := node.(*syntax.Comment)
		if isComment && comment.Pos().Col() > 1 && comment.Text != "" && comment.Text[0] != ' ' {
			return fmt.Errorf("#%.40s would be a comment; put it in single quotes, or a space after the #", comment.Text)
		}
	}
	return nil
}

type reader struct {
	home   string
	line   Line[Stage]
	stages int
}

// addList adds the pipelines that && and || join, which sh takes from left to right.
func (r *reader) addList(statement *syntax.Stmt, when Condition) error {
	if statement.Background || statement.Disown {
		return fmt.Errorf("stage %d: & cannot leave a program running after the call; use ; or &&, or start a task. "+
			"If it is part of an argument, such as a URL, put that in quotes", r.stages+1)
	}
	joined, isJoined := statement.Cmd.(*syntax.BinaryCmd)
	if !isJoined || joined.Op != syntax.AndStmt && joined.Op != syntax.OrStmt {
		r.line = append(r.line, Pipeline[Stage]{When: when, Negated: statement.Negated})
		return r.addPipeline(statement, false)
	}
	if err := r.addList(joined.X, when); err != nil {
		return err
	}
	if joined.Op == syntax.AndStmt {
		return r.addList(joined.Y, OnSuccess)
	}
	return r.addList(joined.Y, OnFailure)
}

// addPipeline adds stages to the last pipeline. With withStderr, the last of them is followed by |&.
func (r *reader) addPipeline(statement *syntax.Stmt, withStderr bool) error {
	if piped, isPiped := statement.Cmd.(*syntax.BinaryCmd); isPiped {
		if err := r.addPipeline(piped.X, piped.Op == syntax.PipeAll); err != nil {
			return err
		}
		return r.addPipeline(piped.Y, withStderr)
	}
	r.stages++
	if r.stages > maxStages {
		return fmt.Errorf("a line may have at most %d stages; split it into several calls", maxStages)
	}
	stage, err := r.readStage(statement)
	if err != nil {
		return InStage(r.stages, stage.Program, err)
	}
	if withStderr {
		stage.Redirections = append(stage.Redirections, stderrToStdout)
	}
	last := &r.line[len(r.line)-1]
	last.Stages = append(last.Stages, stage)
	return nil
}

// InStage has an error name its stage.
func InStage(number int, program string, err error) error {
	return fmt.Errorf("%s: %w", StageName(number, program), err)
}

// StageName is how messages speak of a stage.
func StageName(number int, program string) string {
	if program == "" {
		return fmt.Sprintf("stage %d", number)
	}
	return fmt.Sprintf("stage %d (%.60s)", number, program)
}

func (r *reader) readStage(statement *syntax.Stmt) (stage Stage, err error) {
	command, isSimple := statement.Cmd.(*syntax.CallExpr)
	switch {
	case statement.Cmd == nil:
		return stage, errors.New("a redirection needs a program before it")
	case !isSimple:
		return stage, errors.New("there are no groups, loops, conditions or declarations; " +
			"write each command out, joined by |, &&, || or ;")
	case len(command.Assigns) > 0:
		return stage, errors.New("variables cannot be set; use the program's flags, or write the value where it is used")
	}
	for i, written := range command.Args {
		word, err := r.readWord(written)
		switch {
		case err != nil:
			return stage, err
		case i == 0:
			stage.Program = word.Text
		default:
			stage.Args = append(stage.Args, word)
		}
	}
	for _, redirect := range statement.Redirs {
		if err := r.addRedirection(&stage, redirect); err != nil {
			return stage, err
		}
	}
	return stage, nil
}

var errExpansion = errors.New("there are no variables or substitutions; " +
	"write the value itself, or put text with $ or ` in single quotes, which may hold several lines")

func (r *reader) readWord(written *syntax.Word) (text.Word, error) {
	word, isPlain := text.ReadWord(written)
	if !isPlain {
		return word, errExpansion
	}
	word.Text = withReturns.Replace(word.Text)
	word.Pattern = withReturns.Replace(word.Pattern)
	if hasBraceList(*written) {
		return word, fmt.Errorf("braces do not make several words of %.80s; write each out, or quote it", word.Text)
	}
	first, isBare := written.Parts[0].(*syntax.Lit)
	if !isBare || !strings.HasPrefix(first.Value, "~") {
		return word, nil
	}
	isHome := word.Text == "~" || strings.HasPrefix(first.Value, "~/")
	if !isHome || r.home == "" {
		return word, fmt.Errorf("the ~ of %.80s is no known home; write the path out, or quote it", word.Text)
	}
	word.Text = r.home + word.Text[1:]
	if word.Pattern != "" {
		word.Pattern = pattern.QuoteMeta(r.home, 0) + word.Pattern[1:]
	}
	return word, nil
}

// hasBraceList finds a{b,c}, which bash reads as two words and sh as one.
func hasBraceList(word syntax.Word) bool {
	syntax.SplitBraces(&word)
	return slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		_, isList := part.(*syntax.BraceExp)
		return isList
	})
}
