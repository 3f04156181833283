package discover

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/mask"
	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// HelpCommand is one way to get a page of help.
type HelpCommand struct {
	box  *box.Box
	mask *mask.Set
	args []string
	// path names the subcommand that the page is about.
	path []string
	// limit is the most that it may print.
	limit int
}

func (c HelpCommand) String() string {
	return c.mask.String(strings.Join(append([]string{NameOf(c.box.Path)}, c.args...), " "))
}

// SetHelpCommands replaces the usual ways to ask for help. A line is a whole command, or only the
// program's arguments. The first gives the program's own page; a later one may give a subcommand's.
func (p *Program) SetHelpCommands(lines []string) error {
	for i, line := range lines {
		words, err := text.SplitWords(line)
		if err != nil || len(words) == 0 {
			return fmt.Errorf("--help-command %q: %w", line, cmp.Or(err, errors.New("it is empty")))
		}
		if NameOf(words[0]) == p.Name() {
			words = words[1:]
			if len(words) >= len(p.FixedArgs) && slices.Equal(words[:len(p.FixedArgs)], p.FixedArgs) {
				words = words[len(p.FixedArgs):]
			}
		} else if other, err := p.Probes.Running(words[0]); err == nil && words[0] != "help" {
			p.helpCommands = append(p.helpCommands, HelpCommand{box: other, mask: p.Mask, args: words[1:], limit: MaxHelp})
			continue
		}
		command := p.asking(words...)
		if i == 0 {
			command.limit = MaxHelp
		} else {
			command.path = subject(words)
		}
		p.helpCommands = append(p.helpCommands, command)
	}
	return nil
}

// subject finds the subcommand in `help SUB` and in `SUB --help`.
func subject(words []string) []string {
	isFlag := func(word string) bool { return !spec.IsSubcommandName(word) || word == "/?" }
	if end := slices.IndexFunc(words, isFlag); end >= 0 {
		words = words[:end]
	}
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "help" })
}

// asking returns the command that runs the program with some arguments after its fixed ones.
func (p Program) asking(args ...string) HelpCommand {
	command := HelpCommand{box: p.Probes, mask: p.Mask, args: slices.Concat(p.FixedArgs, args), limit: MaxHelp}
	if len(subject(args)) > 0 {
		command.limit = maxSubcommandHelp
	}
	return command
}

// attempts lists the ways to ask a command for its help. Where the user gave them, all are to be read.
func (p Program) attempts(path []string) (commands []HelpCommand, given bool) {
	for _, command := range p.helpCommands {
		if slices.Equal(command.path, path) {
			commands = append(commands, command)
		}
	}
	with := func(flag string) HelpCommand { return p.asking(append(slices.Clone(path), flag)...) }
	switch {
	case len(commands) > 0 || len(p.helpCommands) > 1:
		return commands, true
	case p.TopHelpOnly && len(path) > 0:
		return nil, false
	case p.TopHelpOnly:
		return []HelpCommand{with("--help")}, false
	}
	return []HelpCommand{with("--help"), with("-h"), p.asking(append([]string{"help"}, path...)...)}, false
}

// namesPage reports whether one of the user's help commands gives the page of path, or of a command below it.
func (p Program) namesPage(path []string) bool {
	return slices.ContainsFunc(p.helpCommands, func(command HelpCommand) bool {
		return len(command.path) >= len(path) && slices.Equal(command.path[:len(path)], path)
	})
}

// named returns the subcommands of path that the user's help commands lead to.
func (p Program) named(path []string) (subcommands []spec.Command) {
	for _, command := range p.helpCommands {
		if len(command.path) > len(path) && slices.Equal(command.path[:len(path)], path) {
			subcommands = append(subcommands, spec.Command{Name: command.path[len(path)]})
		}
	}
	return subcommands
}
