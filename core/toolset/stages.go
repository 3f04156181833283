package toolset

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/cmdline"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/paths"
)

// stageProgram is a program that a command line may name.
type stageProgram struct {
	name string
	// spellings are how a shell would name it. They count only with the fixed arguments after them.
	spellings []string
	entry     *call.Entry
	options   *config.Options
	// redirectsUnconfined lets a stage without a sandbox redirect to any file.
	redirectsUnconfined bool
}

// asStage takes the entry of the program's tools. What it prints is the line's to keep and to shape.
func (p *Program) asStage(entry call.Entry) stageProgram {
	entry.Spool = nil
	entry.Shape = nil
	if p.options.Tasks {
		entry.TaskTimeout = p.options.TaskTimeout
	}
	spellings := []string{p.options.Command, filepath.Base(p.options.Command), entry.Box.Path}
	program := stageProgram{name: p.baseName(), spellings: spellings, entry: &entry, options: &p.options}
	wasAskedFor := p.host.Run != "" && p.host.Run != config.RunOff
	program.redirectsUnconfined = wasAskedFor && p.options.Calls.IsZero()
	return program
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

// namedStage is a stage, and the program that it names.
type namedStage struct {
	cmdline.Stage
	program stageProgram
}

// plan turns a command line into the Plans of its stages, and resolves the directory that was asked for, if any.
func (s stagePrograms) plan(tool, source, cwd string) (plans cmdline.Line[call.Plan], dir string, err error) {
	written, err := cmdline.Parse(source, paths.Home())
	if err != nil {
		return nil, "", call.InvalidArguments(err)
	}
	line, err := cmdline.Map(written, func(number int, stage cmdline.Stage) (namedStage, error) {
		program, err := s.find(stage)
		if err != nil {
			return namedStage{}, cmdline.InStage(number, stage.Program, err)
		}
		return namedStage{stage, program}, nil
	})
	if err != nil {
		return nil, "", err
	}
	dir, err = resolveCwd(cwd, line)
	if err != nil {
		return nil, "", err
	}
	plans, err = cmdline.Map(line, func(number int, stage namedStage) (call.Plan, error) {
		program := stage.program
		if err := cmp.Or(program.checkMove(dir), program.checkRedirections(stage.Stage, dir)); err != nil {
			return call.Plan{}, cmdline.InStage(number, stage.Program, err)
		}
		return stage.plan(tool, number), nil
	})
	return plans, dir, err
}

func (s namedStage) plan(tool string, number int) call.Plan {
	if s.program.isSpelledBy(s.Stage) {
		s.Args = s.Args[len(s.program.entry.FixedArgs):]
	}
	plan := call.Plan{Tool: tool, Entry: s.program.entry, Stdin: s.Stdin}
	plan.Stage = call.Stage{Number: number, Program: s.Program, Redirections: s.Redirections}
	for _, word := range s.Args {
		plan.Args = append(plan.Args, word.Text)
		plan.Stage.Patterns = append(plan.Stage.Patterns, word.Pattern)
	}
	return plan
}

// resolveCwd takes a relative directory from that of the first stage which has one.
func resolveCwd(cwd string, line cmdline.Line[namedStage]) (string, error) {
	if cwd == "" {
		return "", nil
	}
	if paths.StartsAtHome(cwd) && paths.Home() != "" {
		cwd = paths.Home() + cwd[1:]
	}
	base := ""
	for stage := range line.Stages() {
		base = cmp.Or(base, stage.program.dir())
	}
	if base == "" && !filepath.IsAbs(cwd) {
		return "", errors.New(`these programs have no directory of their own, so "cwd" must be an absolute path`)
	}
	return paths.Resolve(paths.From(base, cwd)), nil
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

// find prefers an entry whose whole command was written: git status is not an argument for one that runs git log.
func (s stagePrograms) find(stage cmdline.Stage) (stageProgram, error) {
	var named, spelled stagePrograms
	for _, program := range s {
		if program.name == stage.Program {
			named = append(named, program)
		}
		if program.isSpelledBy(stage) {
			spelled = append(spelled, program)
		}
	}
	spelled = spelled.mostSpecific()
	isWholeCommand := len(spelled) == 1 && len(spelled[0].entry.FixedArgs) > 0
	if len(named) > 0 && !isWholeCommand {
		return named[0], nil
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

// mostSpecific keeps those with the most fixed arguments, so that `git push` is not taken for plain `git`.
func (s stagePrograms) mostSpecific() stagePrograms {
	most := 0
	for _, program := range s {
		most = max(most, len(program.entry.FixedArgs))
	}
	return slices.DeleteFunc(s, func(program stageProgram) bool { return len(program.entry.FixedArgs) < most })
}

func (s stagePrograms) names() string {
	var names []string
	for _, program := range s {
		names = append(names, program.label())
	}
	return text.Shorten(strings.Join(names, ", "), 600)
}

var subcommandWord = text.Pattern(`^[a-z][a-z-]{0,19}$`)

// label is the name, and what it stands for where a shell would take it for the bare program.
// It shows only a subcommand, since other fixed arguments may be credentials.
func (s stageProgram) label() string {
	fixed := s.entry.FixedArgs
	if len(fixed) == 0 || !subcommandWord().MatchString(fixed[0]) || !slices.Contains(s.spellings, s.name) {
		return s.name
	}
	return fmt.Sprintf("%s (runs `%s %s`)", s.name, s.name, s.entry.Mask.String(fixed[0]))
}
