package toolset

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/cmdline"
	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/paths"
)

// stageProgram is a program that a command line may name.
type stageProgram struct {
	name string
	// spellings are how a shell would name it. They count only with the fixed arguments after them.
	spellings []string
	entry     *call.Entry
}

// asStage takes the entry of the program's tools. What it prints is the line's to keep and to shape.
func (p *Program) asStage(entry call.Entry) stageProgram {
	entry.Spool = nil
	entry.Shape = nil
	if p.options.Tasks {
		entry.TaskTimeout = p.options.TaskTimeout
	}
	spellings := []string{p.options.Command, filepath.Base(p.options.Command), entry.Box.Path}
	return stageProgram{name: p.baseName(), spellings: spellings, entry: &entry}
}

// isSpelledBy reports whether a stage is this program's whole command, as a shell would take it.
func (s stageProgram) isSpelledBy(stage cmdline.Stage) bool {
	fixed := s.entry.FixedArgs
	sameText := func(word text.Word, arg string) bool { return word.Text == arg }
	return slices.Contains(s.spellings, stage.Program) && len(stage.Args) >= len(fixed) &&
		slices.EqualFunc(stage.Args[:len(fixed)], fixed, sameText)
}

// stagePrograms are the programs of one tool's lines.
type stagePrograms []stageProgram

// plan turns a command line into the Plans of its stages.
func (s stagePrograms) plan(tool, source string) (cmdline.Line[call.Plan], error) {
	line, err := cmdline.Parse(source, paths.Home())
	if err != nil {
		return nil, call.InvalidArguments(err)
	}
	return cmdline.Map(line, func(number int, stage cmdline.Stage) (call.Plan, error) {
		program, err := s.find(stage)
		if err != nil {
			return call.Plan{}, cmdline.InStage(number, stage.Program, err)
		}
		if program.isSpelledBy(stage) {
			stage.Args = stage.Args[len(program.entry.FixedArgs):]
		}
		plan := call.Plan{Tool: tool, Entry: program.entry, Stdin: stage.Stdin}
		plan.Stage = call.Stage{Number: number, Program: stage.Program, Redirections: stage.Redirections}
		for _, word := range stage.Args {
			plan.Args = append(plan.Args, word.Text)
			plan.Stage.Patterns = append(plan.Stage.Patterns, word.Pattern)
		}
		return plan, nil
	})
}

// insteadOf says what takes the place of a shell's usual helpers.
var insteadOf = map[string]string{
	"cd":     `give the directory as "cwd"`,
	"cat":    "to read a file, write < FILE after the program that takes it",
	"echo":   "to send text, write <<< 'TEXT' after the program that takes it",
	"printf": "to send text, write <<< 'TEXT' after the program that takes it",
	"tee":    "to save output, write > FILE",
	"head":   "leave it out: long output is cut, and the rest can be read or searched",
	"tail":   "leave it out: long output is cut, and the rest can be read or searched",
	"true":   "to go on after a failure, write ; in place of || true",
}

func (s stagePrograms) find(stage cmdline.Stage) (stageProgram, error) {
	var spelled stagePrograms
	for _, program := range s {
		if program.name == stage.Program {
			return program, nil
		}
		if program.isSpelledBy(stage) {
			spelled = append(spelled, program)
		}
	}
	if len(spelled) == 1 {
		return spelled[0], nil
	}
	if len(spelled) > 1 {
		return stageProgram{}, errors.New("several entries run this program; write one of " + spelled.names())
	}
	if advice, isKnown := insteadOf[stage.Program]; isKnown {
		return stageProgram{}, fmt.Errorf("it is not served; %s. The programs are %s", advice, s.names())
	}
	return stageProgram{}, errors.New("it is not served here; write one of " + s.names())
}

func (s stagePrograms) names() string {
	var names []string
	for _, program := range s {
		names = append(names, program.name)
	}
	return text.Shorten(strings.Join(names, ", "), 600)
}
