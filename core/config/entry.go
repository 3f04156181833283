package config

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/internal/yamltree"
)

// otherNames are agent-benchmark's keys for our options.
var otherNames = map[string]string{"working_dir": "cwd", "help_commands": "help-command", "disable_help_auto_discovery": "no-discovery"}

// ownKeys are no options. The last five are agent-benchmark's, and mean nothing for a program.
var ownKeys = []string{"command", "args", "type", "tools_from_cli", "server_delay", "process_delay", "url", "headers"}

func entryKeys(flags *pflag.FlagSet) []string {
	keys := slices.Concat(ownKeys[:3], slices.Sorted(maps.Keys(otherNames)))
	flags.VisitAll(func(flag *pflag.Flag) { keys = append(keys, keyName(flag.Name)) })
	return keys
}

func (f *File) readEntry(node *yamltree.Node) (entry Entry, err error) {
	flags := entryFlags(&entry.Options)
	entry.Line, entry.Trusted = node.Line, []string{f.Path}
	for _, pair := range node.Pairs {
		switch name := cmp.Or(otherNames[keyName(pair.Key)], flagName(pair.Key)); {
		case slices.Contains(ownKeys, pair.Key):
		case flags.Lookup(name) == nil:
			return entry, UnknownKey(pair, entryKeys(flags))
		case name == "help-command":
			for _, line := range pair.Value.List() {
				text, err := f.commandLine(pair.Key, line)
				if entry.HelpCommands = append(entry.HelpCommands, text); err != nil {
					return entry, err
				}
			}
		default:
			if err := f.set(flags, name, pair); err != nil {
				return entry, err
			}
		}
	}
	if err := f.readCommand(&entry, node); err != nil {
		return entry, err
	}
	entry.Label = cmp.Or(entry.Name, filepath.Base(entry.Command))
	if node.Get("type") != nil {
		if len(entry.Tools) == 0 {
			entry.Tools = []string{ExecuteTools}
		}
		entry.ToolPrefix = cmp.Or(entry.ToolPrefix, "cli")
		if slices.ContainsFunc(f.Entries, func(other Entry) bool { return other.ToolPrefix == entry.ToolPrefix }) && node.Get("tool_prefix") == nil {
			entry.ToolPrefix = entry.Label
		}
	}
	return entry, nil
}

// commandLine expands templates word by word, so that a value with spaces stays one word. A line
// that only a shell can read is expanded as text.
func (f *File) commandLine(key string, node *yamltree.Node) (string, error) {
	if path := node.Text; node.Kind == yamltree.Scalar && strings.Contains(path, " ") {
		expanded, _ := f.Expand(path)
		if info, err := os.Stat(f.anchored(expanded)); err == nil && !info.IsDir() && filepath.Base(expanded) != expanded {
			return text.JoinWords([]string{f.anchored(expanded)}), nil
		}
	}
	words, err := text.SplitWords(placeholder().ReplaceAllString(node.Text, "{{$1$2}}"))
	if err != nil || len(words) == 0 {
		return f.scalar(key, node)
	}
	var items []*yamltree.Node
	for _, word := range words {
		items = append(items, &yamltree.Node{Kind: yamltree.Scalar, Line: node.Line, Text: word})
	}
	if words, err = f.words(key, items); err != nil {
		return "", err
	}
	words[0] = f.anchored(words[0])
	return text.JoinWords(words), nil
}

// anchored leaves a bare name to be found in PATH.
func (f *File) anchored(program string) string {
	if filepath.Base(program) == program {
		return program
	}
	return Anchor("cwd", program, filepath.Dir(f.Path))
}

func (f *File) words(key string, items []*yamltree.Node) (words []string, err error) {
	words = make([]string, len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		words[i], err = f.scalar(key, items[i])
	}
	return words, err
}

func (f *File) readCommand(entry *Entry, node *yamltree.Node) error {
	command := node.Get("command")
	if len(command.List()) == 0 || command.Kind == yamltree.Scalar && strings.TrimSpace(command.Text) == "" {
		return yamltree.Errorf(entry.Line, "this entry needs a command")
	}
	fixed, err := f.words("args", node.Get("args").List())
	if err != nil {
		return err
	}
	var words []string
	if command.Kind == yamltree.List {
		words, err = f.words("command", command.Items)
	} else {
		var line string
		if line, err = f.commandLine("command", command); err != nil {
			return err
		}
		if words, err = text.SplitWords(line); err != nil && entry.Shell != "" {
			entry.Script = strings.TrimSpace(line + " " + text.JoinWords(fixed))
			return nil
		} else if err != nil {
			return yamltree.Errorf(command.Line, "command: %w, or add shell: sh", err)
		}
	}
	if err == nil {
		entry.Command, entry.FixedArgs = f.anchored(words[0]), slices.Concat(words[1:], fixed)
	}
	return err
}
