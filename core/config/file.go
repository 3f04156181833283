package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/pflag"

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
	Path    string
	Root    *yamltree.Node
	Entries []Entry

	values map[string]string
	// expanded counts the bytes that variables have added.
	expanded int
	// Foreign holds the type of each entry that is passed over.
	Foreign []*yamltree.Node
}

// Entry is one program of a file.
type Entry struct {
	Options
	Label string
	Line  int
}

// Load reads a file. Its top-level keys set those of serverFlags that the command line has not.
func Load(path string, serverFlags *pflag.FlagSet) (*File, error) {
	path, err := paths.Absolute(path)
	if err != nil {
		return nil, err
	}
	text, err := textfile.Read(path, maxFile)
	if err != nil {
		return nil, err
	}
	return parse(path, text, serverFlags)
}

func parse(path string, text []byte, serverFlags *pflag.FlagSet) (f *File, err error) {
	f = &File{Path: path, values: map[string]string{"TEST_DIR": filepath.Dir(path), "TEMP_DIR": os.TempDir(), "RUN_ID": uuid.NewString()}}
	if f.Root, err = yamltree.Parse(text); err == nil {
		err = f.read(serverFlags)
	}
	return f, f.Locate(err)
}

// Locate puts the file's name before an error's line.
func (f *File) Locate(err error) error {
	if _, located := errors.AsType[*yamltree.Error](err); located {
		return fmt.Errorf("%s:%w", f.Path, err)
	}
	return err
}

// UnknownKey is the error for a key that is none of the known ones.
func UnknownKey(pair yamltree.Pair, known []string) error {
	return yamltree.Errorf(pair.Line, "unknown key %.80q; the nearest is %q", pair.Key, text.Nearest(pair.Key, known))
}

func flagName(key string) string { return strings.ReplaceAll(key, "_", "-") }
func keyName(flag string) string { return strings.ReplaceAll(flag, "-", "_") }

func entryFlags(options *Options) *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	options.Register(flags)
	return flags
}

// serverKeys lists the keys for the options that apply to the server as a whole.
func serverKeys(serverFlags *pflag.FlagSet) (keys []string) {
	perEntry := entryFlags(&Options{})
	serverFlags.VisitAll(func(flag *pflag.Flag) {
		if perEntry.Lookup(flag.Name) == nil && !slices.Contains([]string{"config", "help", "version"}, flag.Name) {
			keys = append(keys, keyName(flag.Name))
		}
	})
	return keys
}

func (f *File) read(serverFlags *pflag.FlagSet) error {
	own, perEntry := serverKeys(serverFlags), entryFlags(&Options{})
	for _, pair := range f.Root.Pairs {
		name, nearest := flagName(pair.Key), text.Nearest(pair.Key, append(own, "servers"))
		switch flag := serverFlags.Lookup(name); {
		case slices.Contains(own, keyName(name)) && !flag.Changed:
			if err := f.set(serverFlags, name, pair); err != nil {
				return err
			}
		case perEntry.Lookup(name) != nil && name != "name" && name != "description":
			return yamltree.Errorf(pair.Line, "%s belongs in an entry under servers", pair.Key)
		case flag == nil && nearest != pair.Key && text.IsSlip(pair.Key, nearest): // other tools' sections are passed over
			return UnknownKey(pair, []string{nearest})
		}
	}
	servers := f.Root.Get("servers")
	if len(servers.List()) > maxEntries {
		return yamltree.Errorf(servers.Line, "more than the limit of %d servers", maxEntries)
	}
	for _, node := range servers.List() {
		if node.Kind != yamltree.Map || servers.Kind != yamltree.List {
			return yamltree.Errorf(node.Line, "servers takes a list, each item with a command")
		}
		if kind := node.Get("type").String(); kind == "" || strings.EqualFold(kind, "cli") {
			entry, err := f.readEntry(node)
			if err != nil {
				return err
			}
			f.Entries = append(f.Entries, entry)
		} else {
			f.Foreign = append(f.Foreign, node.Get("type"))
		}
	}
	if len(f.Entries) == 0 {
		return yamltree.Errorf(f.Root.Line, "there is nothing to serve: list programs under servers, with no type or with type: cli")
	}
	return nil
}

func isRepeatable(flag *pflag.Flag) bool {
	_, isSlice := flag.Value.(pflag.SliceValue)
	return isSlice || strings.Contains(flag.Usage, "repeatable")
}

// set gives a key's values to the option of that name, which checks them as it does on the command line.
func (f *File) set(flags *pflag.FlagSet, name string, pair yamltree.Pair) error {
	values := pair.Value.List()
	if name == "env" && pair.Value.Kind == yamltree.Map {
		values = nil
		for _, variable := range pair.Value.Pairs {
			if variable.Value.Kind == yamltree.Null && strings.Contains(variable.Key, ":") {
				return yamltree.Errorf(variable.Line, "env: put a space after the colon in %.80q", variable.Key)
			}
			value := *variable.Value
			if value.Text = variable.Key + "=" + value.Text; value.Kind == yamltree.Null {
				value.Kind, value.Text = yamltree.Scalar, variable.Key
			}
			values = append(values, &value)
		}
	}
	flag := flags.Lookup(name)
	if pair.Value.Kind == yamltree.List && !isRepeatable(flag) {
		return yamltree.Errorf(pair.Line, "%s takes one value, not a list", pair.Key)
	}
	for _, value := range values {
		text, err := f.scalar(pair.Key, value)
		if err != nil {
			return err
		}
		if err := flag.Value.Set(Anchor(name, text, filepath.Dir(f.Path))); err != nil {
			if flag.Value.Type() == "bool" {
				err = errors.New("use true or false")
			}
			return yamltree.Errorf(value.Line, "%s: %w", pair.Key, err)
		}
	}
	// An empty list of what is allowed would otherwise allow everything.
	if list, ok := flag.Value.(pflag.SliceValue); ok && len(list.GetSlice()) == 0 && (name == "allow" || name == "allow-flag") {
		return yamltree.Errorf(pair.Line, "%s is empty; name something, or leave the key out", pair.Key)
	}
	return nil
}

func (f *File) scalar(key string, value *yamltree.Node) (string, error) {
	if value.Kind != yamltree.Scalar {
		return "", yamltree.Errorf(value.Line, "%s takes plain values; put quotes around one that holds {{, a colon and a space, or only ~", key)
	}
	text, err := f.Expand(value.Text)
	if err != nil {
		return "", &yamltree.Error{Line: value.Line, Err: err}
	}
	return text, nil
}
