package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/internal/yamltree"
	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/core/textfile"
)

const (
	maxFile    = 4 << 20
	maxEntries = 256
)

// File is a config file.
type File struct {
	// Path is absolute.
	Path string
	// Server holds the options at the top of the file, or the command line's where it gave them.
	Server  Server
	Entries []Entry
	// Foreign holds the type of each entry that is passed over.
	Foreign []*yamltree.Node

	root *yamltree.Node
	// values holds the variables that have been expanded.
	values map[string]string
	// fromEnvironment holds those that the environment gave.
	fromEnvironment map[string]string
	// expanded counts the bytes that variables have added.
	expanded int
}

// Load reads a file, beside the settings of a command line, which may be zero. A fault in the file is reported with
// its path and line.
func Load(path string, commandLine Settings) (*File, error) {
	for _, option := range commandLine.keyed(inEntry) {
		if commandLine.wasGiven(option) && !option.forAllEntries {
			return nil, fmt.Errorf("with --config, put --%s in the file's entries", option.Name)
		}
	}
	path, err := paths.Absolute(path)
	if err != nil {
		return nil, err
	}
	content, err := textfile.Read(path, maxFile)
	if err != nil {
		return nil, err
	}
	return parse(path, content, commandLine)
}

func parse(path string, content []byte, commandLine Settings) (*File, error) {
	f := &File{Path: path}
	f.values = map[string]string{"TEST_DIR": f.dir(), "TEMP_DIR": os.TempDir(), "RUN_ID": uuid.NewString()}
	f.fromEnvironment = map[string]string{}
	root, err := yamltree.Parse(content)
	if err != nil {
		return nil, f.Locate(err)
	}
	f.root = root
	if err := f.readTop(commandLine); err != nil {
		return nil, f.Locate(err)
	}
	if err := f.readServers(commandLine); err != nil {
		return nil, f.Locate(err)
	}
	return f, nil
}

func (f *File) dir() string { return filepath.Dir(f.Path) }

// Locate puts the file's name before an error's line.
func (f *File) Locate(err error) error {
	if _, located := errors.AsType[*yamltree.Error](err); located {
		return fmt.Errorf("%s:%w", f.Path, err)
	}
	return err
}

func unknownKey(pair yamltree.Pair, known []string) error {
	return yamltree.Errorf(pair.Line, "unknown key %.80q; the nearest is %q", pair.Key, text.Nearest(pair.Key, known))
}

// readTop passes over the keys of other tools, unless one looks like a misspelling of ours.
func (f *File) readTop(settings Settings) error {
	topOptions := settings.keyed(atTop)
	entryOptions := settings.keyed(inEntry)
	known := append(keysOf(topOptions), "servers")
	for _, pair := range f.root.Pairs {
		option := findKey(topOptions, pair.Key)
		switch {
		case slices.Contains(benchmarkTopKeys, pair.Key):
		case findKey(entryOptions, pair.Key) != nil:
			return yamltree.Errorf(pair.Line, "%s belongs in an entry under servers", pair.Key)
		case option == nil:
			nearest := text.Nearest(pair.Key, known)
			if nearest != pair.Key && text.IsSlip(pair.Key, nearest) {
				return unknownKey(pair, known)
			}
		case !settings.wasGiven(option):
			if err := f.set(option, pair); err != nil {
				return err
			}
		}
	}
	f.Server = settings.Server
	return nil
}

func (f *File) readServers(commandLine Settings) error {
	servers := f.root.Get("servers")
	if len(servers.List()) > maxEntries {
		return yamltree.Errorf(servers.Line, "more than the limit of %d servers", maxEntries)
	}
	for _, node := range servers.List() {
		if node.Kind != yamltree.Map || servers.Kind != yamltree.List {
			return yamltree.Errorf(node.Line, "servers takes a list, each item with a command")
		}
		if kind := foreignType(node); kind != nil {
			f.Foreign = append(f.Foreign, kind)
			continue
		}
		entry, err := f.readEntry(node, commandLine)
		if err != nil {
			return err
		}
		f.Entries = append(f.Entries, entry)
	}
	if len(f.Entries) == 0 {
		return yamltree.Errorf(f.root.Line,
			"there is nothing to serve: list programs under servers, with no type or with type: cli")
	}
	return nil
}

// set gives a key's values to its option, which checks them as it does on the command line.
func (f *File) set(option *Option, pair yamltree.Pair) error {
	nodes, err := valuesOf(option, pair)
	if err != nil {
		return err
	}
	read := f.scalar
	if option.value.isCommandLine {
		read = f.commandLine
	}
	for _, node := range nodes {
		written, err := read(pair.Key, node)
		if err != nil {
			return err
		}
		if err := option.value.set(option.Anchor(written, f.dir())); err != nil {
			return yamltree.Errorf(node.Line, "%s: %w", pair.Key, err)
		}
		if option.value.writtenIn != nil {
			option.value.writtenIn(f.dir())
		}
	}
	if option.neverEmpty && option.value.isZero() {
		return yamltree.Errorf(pair.Line, "%s is empty; name something, or leave the key out", pair.Key)
	}
	return nil
}

// valuesOf returns one node for each time that the option would be given on a command line.
func valuesOf(option *Option, pair yamltree.Pair) ([]*yamltree.Node, error) {
	if pair.Value.Kind == yamltree.List && !option.value.repeatable {
		return nil, yamltree.Errorf(pair.Line, "%s takes one value, not a list", pair.Key)
	}
	if pair.Value.Kind != yamltree.Map || !option.value.takesMap {
		return pair.Value.List(), nil
	}
	var nodes []*yamltree.Node
	for _, member := range pair.Value.Pairs {
		node := *member.Value
		switch {
		case node.Kind != yamltree.Null:
			node.Text = member.Key + "=" + node.Text
		case strings.Contains(member.Key, ":"):
			return nil, yamltree.Errorf(member.Line, "%s: put a space after the colon in %.80q", pair.Key, member.Key)
		default:
			node.Kind = yamltree.Scalar
			node.Text = member.Key
		}
		nodes = append(nodes, &node)
	}
	return nodes, nil
}

// scalar returns a plain value with its variables expanded.
func (f *File) scalar(key string, node *yamltree.Node) (string, error) {
	if node.Kind != yamltree.Scalar {
		return "", yamltree.Errorf(node.Line,
			"%s takes plain values; put quotes around one that holds {{, a colon and a space, or only ~", key)
	}
	expanded, err := f.expand(node.Text)
	if err != nil {
		return "", &yamltree.Error{Line: node.Line, Err: err}
	}
	return expanded, nil
}
