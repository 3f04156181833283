package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/internal/yamltree"
)

// Entry is one program of a file. Its options have their defaults.
type Entry struct {
	Options
	// Label names the entry in messages.
	Label string
	Line  int
}

// commandKeys name an entry's program, as the operands of a command line do.
var commandKeys = []string{"command", "args"}

func (f *File) readEntry(node *yamltree.Node, commandLine Settings) (Entry, error) {
	var settings Settings
	options := settings.keyed(inEntry)
	for _, pair := range node.Pairs {
		if slices.Contains(commandKeys, pair.Key) || isBenchmarkOnly(pair.Key) {
			continue
		}
		option := findKey(options, ownKey(pair.Key))
		if option == nil {
			return Entry{}, unknownKey(pair, slices.Concat(commandKeys, benchmarkEntryKeys(), keysOf(options)))
		}
		if err := f.set(option, pair); err != nil {
			return Entry{}, err
		}
	}
	for _, option := range commandLine.keyed(inEntry) {
		if option.forAllEntries && !option.value.isZero() {
			if err := findKey(options, option.Name).value.set("true"); err != nil {
				return Entry{}, err
			}
		}
	}
	entry := Entry{Options: settings.Options.WithDefaults(), Line: node.Line}
	entry.Trusted = []string{f.Path}
	entry.FromFile = true
	if err := f.readCommand(&entry, node); err != nil {
		return Entry{}, err
	}
	entry.Label = cmp.Or(entry.Name, filepath.Base(entry.Command))
	f.applyBenchmarkDefaults(&entry, node)
	return entry, nil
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
		if err != nil {
			return err
		}
	} else {
		line, err := f.commandLine("command", command)
		if err != nil {
			return err
		}
		words, err = text.SplitWords(line)
		if err != nil && entry.Shell != "" {
			entry.Script = strings.TrimSpace(line + " " + text.JoinWords(fixed))
			return nil
		}
		if err != nil {
			return yamltree.Errorf(command.Line, "command: %w, or add shell: sh", err)
		}
	}
	if len(words) == 0 {
		return yamltree.Errorf(entry.Line, "this entry needs a command")
	}
	entry.Command = f.anchorProgram(words[0])
	entry.FixedArgs = slices.Concat(words[1:], fixed)
	return nil
}

// commandLine expands variables word by word, so that a value with spaces stays one word. A line
// that only a shell can read is expanded as text.
func (f *File) commandLine(key string, node *yamltree.Node) (string, error) {
	if program, ok := f.programWithSpaces(node); ok {
		return text.JoinWords([]string{program}), nil
	}
	words, err := text.SplitWords(placeholder().ReplaceAllString(node.Text, "{{$1$2}}"))
	if err != nil || len(words) == 0 {
		return f.scalar(key, node)
	}
	var items []*yamltree.Node
	for _, word := range words {
		items = append(items, &yamltree.Node{Kind: yamltree.Scalar, Line: node.Line, Text: word})
	}
	words, err = f.words(key, items)
	if err != nil {
		return "", err
	}
	words[0] = f.anchorProgram(words[0])
	return text.JoinWords(words), nil
}

// programWithSpaces reports whether a line with spaces is, as a whole, the path of a file.
func (f *File) programWithSpaces(node *yamltree.Node) (path string, ok bool) {
	if node.Kind != yamltree.Scalar || !strings.Contains(node.Text, " ") {
		return "", false
	}
	expanded, err := f.expand(node.Text)
	if err != nil || filepath.Base(expanded) == expanded {
		return "", false
	}
	path = f.anchorProgram(expanded)
	info, err := os.Stat(path)
	return path, err == nil && !info.IsDir()
}

// anchorProgram leaves a bare name to be found in PATH.
func (f *File) anchorProgram(program string) string {
	if filepath.Base(program) == program {
		return program
	}
	return anchorPath(program, f.dir())
}

func (f *File) words(key string, items []*yamltree.Node) ([]string, error) {
	var words []string
	for _, item := range items {
		word, err := f.scalar(key, item)
		if err != nil {
			return nil, err
		}
		words = append(words, word)
	}
	return words, nil
}
