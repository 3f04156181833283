package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"
)

func completion(in *invocation) func(context.Context) error {
	return func(context.Context) error {
		script := map[string]func() string{"bash": bashCompletion, "zsh": zshCompletion, "fish": fishCompletion}[in.Flags.Arg(0)]
		if script == nil || in.Flags.NArg() != 1 {
			return errors.New("name the shell: cli2mcp completion bash, zsh or fish")
		}
		_, err := fmt.Print(script())
		return err
	}
}

func subcommandNames() (names []string) {
	for _, c := range subcommands() {
		names = append(names, c.name)
	}
	return names
}

// optionCases returns the arms of a case statement that sets $known for the first word, the default last.
func optionCases() (arms string) {
	for i, c := range subcommands() {
		names := "--help"
		c.flags().VisitAll(func(flag *pflag.Flag) { names += " --" + flag.Name })
		if i == 0 {
			c.name, names = "*", names+" --version"
		}
		arms = fmt.Sprintf("    %s) known='%s' ;;\n", c.name, names) + arms
	}
	return arms
}

func bashCompletion() string {
	return `_cli2mcp() {
  local word=${COMP_WORDS[COMP_CWORD]} known
  case ${COMP_WORDS[1]} in
` + optionCases() + `  esac
  if [[ $word == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$known" -- "$word")
  elif ((COMP_CWORD == 1)); then
    mapfile -t COMPREPLY < <(compgen -c -W '` + strings.Join(subcommandNames(), " ") + `' -- "$word")
  fi
}
complete -o default -F _cli2mcp cli2mcp
`
}

func zshCompletion() string {
	return `#compdef cli2mcp
_cli2mcp() {
  local known
  case $words[2] in
` + optionCases() + `  esac
  if [[ $PREFIX == -* ]]; then
    compadd -- ${=known}
  elif ((CURRENT == 2)); then
    compadd -- ` + strings.Join(subcommandNames(), " ") + `
    _command_names -e
  else
    _files
  fi
}
if [[ $funcstack[1] == _cli2mcp ]]; then _cli2mcp "$@"; else compdef _cli2mcp cli2mcp; fi
`
}

func fishCompletion() (script string) {
	quote := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace
	for i, c := range subcommands() {
		script += fmt.Sprintf("complete -c cli2mcp -n __fish_use_subcommand -a %s -d '%s'\n", c.name, quote(c.summary))
		condition := "__fish_seen_subcommand_from " + c.name
		if i == 0 {
			condition = "not __fish_seen_subcommand_from " + strings.Join(subcommandNames()[1:], " ")
		}
		c.flags().VisitAll(func(flag *pflag.Flag) {
			_, usage := pflag.UnquoteUsage(flag)
			value := map[bool]string{true: " -r"}[flag.NoOptDefVal == ""]
			script += fmt.Sprintf("complete -c cli2mcp -n '%s' -l %s%s -d '%s'\n", condition, flag.Name, value, quote(usage))
		})
	}
	return script
}
